add_subdirectory(ovl)

overlapse_library(formats
  SOURCES capture_file.cpp csv_export.cpp json.cpp stats_json.cpp stats_text.cpp
  PUBLIC overlapse::analysis overlapse::ovl nlohmann_json::nlohmann_json)
