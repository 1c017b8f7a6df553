overlapse_library(base
  SOURCES columns.cpp files.cpp sweep_grid.cpp text.cpp text_table.cpp units.cpp version.cpp
  PUBLIC fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS OVERLAPSE_VERSION="${PROJECT_VERSION}")
