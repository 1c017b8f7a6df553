# The runner's CUDA runtime: NVIDIA's static one, or with MinGW whichever DLL the user's machine has.
add_library(overlapse_runtime INTERFACE)

add_library(overlapse_over_driver OBJECT over_driver.cpp)
overlapse_configure(overlapse_over_driver)
target_link_libraries(overlapse_over_driver PUBLIC overlapse::toolkit)

if(NOT MINGW)
  target_link_libraries(overlapse_runtime INTERFACE CUDA::cudart_static)
  return()
endif()

add_library(overlapse-runtime MODULE runtime.def)
target_link_libraries(overlapse-runtime PRIVATE overlapse_over_driver)
overlapse_private_library(overlapse-runtime)

set(delayed ${CMAKE_CURRENT_BINARY_DIR}/libdelayed.a)
add_custom_command(
  OUTPUT ${delayed}
  COMMAND ${CMAKE_DLLTOOL} --input-def ${CMAKE_CURRENT_SOURCE_DIR}/runtime.def --output-delaylib ${delayed}
  DEPENDS runtime.def
  VERBATIM)
add_custom_target(overlapse_delayed DEPENDS ${delayed})
add_dependencies(overlapse_runtime overlapse_delayed overlapse-runtime)
target_sources(overlapse_runtime INTERFACE choice_windows.cpp)
target_link_libraries(overlapse_runtime INTERFACE ${delayed} delayimp overlapse::toolkit)
