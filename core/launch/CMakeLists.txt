# What the runner and its launcher say to each other.
overlapse_library(messages
  SOURCES messages.cpp
  PUBLIC overlapse::scenario overlapse::trace
  PRIVATE overlapse::formats nlohmann_json::nlohmann_json)

overlapse_library(launch
  SOURCES host_linux.cpp installation.cpp probe.cpp process_posix.cpp scenario_run.cpp spool.cpp
  PUBLIC overlapse::messages
  PRIVATE overlapse::ovl)
