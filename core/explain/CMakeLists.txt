overlapse_library(explain
  SOURCES advice.cpp blocking_groups.cpp communication.cpp device_history.cpp explanation.cpp framework.cpp
          host_pieces.cpp host_rules.cpp host_wording.cpp host_work.cpp lateness.cpp limits.cpp model.cpp
          operation_rules.cpp part_model.cpp places.cpp prediction.cpp program_findings.cpp remedy_edits.cpp
          small_copies.cpp stall_rules.cpp stream_rules.cpp tally.cpp time_slices.cpp verdict.cpp
          wait_stacks.cpp why_it_waited.cpp window_analysis.cpp wording.cpp
  PUBLIC overlapse::schedule)
