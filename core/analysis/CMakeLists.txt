overlapse_library(analysis
  SOURCES details.cpp headline.cpp operation_list.cpp overlap.cpp part.cpp range_list.cpp repeats.cpp report.cpp summary.cpp
  PUBLIC overlapse::trace)
