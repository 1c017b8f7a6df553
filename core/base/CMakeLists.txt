overlapse_library(base
  SOURCES files.cpp signals_${OVERLAPSE_SYSTEM}.cpp sweep_grid.cpp system_${OVERLAPSE_SYSTEM}.cpp text.cpp text_table.cpp units.cpp version.cpp
  PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS OVERLAPSE_VERSION="${PROJECT_VERSION}")
if(MINGW)
  target_sources(overlapse_base PRIVATE utf8_paths_windows.cpp)
  target_link_options(overlapse_base INTERFACE LINKER:--wrap=mbrtowc LINKER:--undefined=__wrap_mbrtowc)
endif()

add_subdirectory(process)
