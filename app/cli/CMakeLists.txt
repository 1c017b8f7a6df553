find_package(CLI11 2.1 REQUIRED)

overlapse_program(overlapse
  SOURCES compare.cpp console_${OVERLAPSE_SYSTEM}.cpp doctor.cpp export.cpp main.cpp presets.cpp prove.cpp record.cpp run.cpp
          stats.cpp terminal.cpp
  LINK overlapse::commands CLI11::CLI11)
