overlapse_library(analysis
  SOURCES breakdown.cpp details.cpp headline.cpp operation_list.cpp overlap.cpp part.cpp period.cpp
          range_list.cpp repeats.cpp report.cpp stack_costs.cpp steps.cpp summary.cpp
  PUBLIC overlapse::trace)
