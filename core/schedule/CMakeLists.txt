overlapse_library(schedule
  SOURCES calibration.cpp catch_up.cpp context.cpp critical_path.cpp edits.cpp graph.cpp graph_builder.cpp
          graph_order.cpp issue_order.cpp occupancy.cpp predicted_records.cpp simulator.cpp spread.cpp
          stream_order.cpp thread_order.cpp tracing.cpp
  PUBLIC overlapse::statistics)
overlapse_inline_more(overlapse_schedule)
