overlapse_library(runner
  SOURCES buffers.cpp checked.cpp driver_api.cpp executor.cpp graph.cpp heap.cpp host_threads.cpp
          kernel_library.cpp nvml.cpp points.cpp scheduling.cpp start_up.cpp survey.cpp tracer_link.cpp
  PUBLIC overlapse::runner_messages overlapse::toolkit
  PRIVATE overlapse::device overlapse::ovl overlapse_tracer_exports)

overlapse_program(overlapse-runner SOURCES main.cpp LINK overlapse::runner overlapse_runtime)
