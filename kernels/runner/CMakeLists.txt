overlapse_library(runner
  SOURCES buffers.cpp checked.cpp driver_api.cpp executor.cpp graph.cpp heap.cpp kernel_library.cpp nvml.cpp
          points.cpp start_up.cpp survey.cpp tracer_link.cpp
  PUBLIC overlapse::messages CUDA::cudart_static
  PRIVATE overlapse::device overlapse::host ${CMAKE_DL_LIBS})

overlapse_program(overlapse-runner SOURCES main.cpp LINK overlapse::runner)
