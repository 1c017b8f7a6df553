overlapse_library(analysis
  SOURCES details.cpp headline.cpp operation_list.cpp overlap.cpp part.cpp period.cpp
          range_list.cpp repeats.cpp report.cpp steps.cpp summary.cpp
  PUBLIC overlapse::trace)
