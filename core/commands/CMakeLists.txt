overlapse_library(commands
  SOURCES comparing.cpp explaining.cpp export_options.cpp export_request.cpp exporting.cpp file_format.cpp gate.cpp sources.cpp
  PUBLIC overlapse::html overlapse::import overlapse::prove overlapse::cuda_export)
