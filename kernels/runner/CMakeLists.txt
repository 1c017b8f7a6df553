overlapse_library(runner
  SOURCES buffers.cpp checked.cpp executor.cpp kernel_library.cpp nvml.cpp survey.cpp tracer_link.cpp
  PUBLIC overlapse::messages CUDA::cudart_static
  PRIVATE overlapse::device ${CMAKE_DL_LIBS})

overlapse_program(overlapse-runner SOURCES main.cpp LINK overlapse::runner)
