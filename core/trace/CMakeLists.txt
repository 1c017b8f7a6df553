overlapse_library(trace
  SOURCES call_index.cpp capture.cpp event_marks.cpp kernel_names.cpp labels.cpp lanes.cpp memory_curve.cpp names.cpp platform.cpp
          records.cpp trace.cpp
  PUBLIC overlapse::base)
