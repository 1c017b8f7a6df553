add_subdirectory(ovl)

overlapse_library(formats
  SOURCES answer_output.cpp capture_file.cpp capture_json.cpp chrome_export.cpp csv_export.cpp findings_output.cpp json.cpp stats_json.cpp stats_text.cpp
  PUBLIC overlapse::answer overlapse::explain overlapse::ovl nlohmann_json::nlohmann_json)
