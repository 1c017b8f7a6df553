find_package(CLI11 2.1 REQUIRED)

overlapse_program(overlapse
  SOURCES doctor.cpp export.cpp main.cpp presets.cpp run.cpp sources.cpp stats.cpp terminal.cpp
  LINK overlapse::code overlapse::formats overlapse::launch CLI11::CLI11)
