overlapse_library(scenario
  SOURCES basics.cpp checks.cpp fields.cpp kernels.cpp plan.cpp presets.cpp reference.cpp scenario.cpp
          scenario_file.cpp settings.cpp step_fields.cpp step_summary.cpp
  PUBLIC overlapse::base
  PRIVATE tomlplusplus::tomlplusplus)
