overlapse_library(runner
  SOURCES buffers.cpp checked.cpp driver_api.cpp executor.cpp graph.cpp heap.cpp kernel_library.cpp nvml.cpp
          points.cpp scheduling.cpp start_up.cpp survey.cpp tracer_link.cpp
  PUBLIC overlapse::messages overlapse::toolkit
  PRIVATE overlapse::device overlapse::host)

overlapse_program(overlapse-runner SOURCES main.cpp LINK overlapse::runner overlapse_runtime)
