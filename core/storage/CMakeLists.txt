add_subdirectory(ovl)

overlapse_library(storage
  SOURCES capture_file.cpp capture_json.cpp json.cpp stored_run.cpp
  PUBLIC overlapse::ovl nlohmann_json::nlohmann_json)

add_subdirectory(runner_messages)
