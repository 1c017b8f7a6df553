# What the runner and its launcher say to each other.
overlapse_library(messages
  SOURCES messages.cpp
  PUBLIC overlapse::scenario overlapse::trace
  PRIVATE overlapse::formats nlohmann_json::nlohmann_json)

overlapse_library(host SOURCES host_${OVERLAPSE_SYSTEM}.cpp PUBLIC overlapse::trace)

overlapse_library(launch
  SOURCES block_reports.cpp call_times.cpp child_${OVERLAPSE_SYSTEM}.cpp installation.cpp point_records.cpp probe.cpp process.cpp
          recording.cpp runner_process.cpp scenario_run.cpp spool.cpp
  PUBLIC overlapse::host overlapse::messages
  PRIVATE overlapse::ovl)
