add_subdirectory(device)
add_subdirectory(runner)
add_subdirectory(tracer)
