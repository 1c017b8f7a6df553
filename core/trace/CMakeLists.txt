overlapse_library(trace
  SOURCES call_index.cpp event_marks.cpp labels.cpp lanes.cpp names.cpp platform.cpp records.cpp trace.cpp
  PUBLIC overlapse::base)
