overlapse_library(explain
  SOURCES device_history.cpp explanation.cpp gpu_rules.cpp host_rules.cpp model.cpp occupancy.cpp
          wording.cpp
  PUBLIC overlapse::analysis)
