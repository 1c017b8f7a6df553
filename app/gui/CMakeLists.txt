add_library(overlapse_qt INTERFACE)
target_link_libraries(overlapse_qt INTERFACE Qt6::Widgets Qt6::PrintSupport overlapse::base)
target_compile_definitions(overlapse_qt INTERFACE QT_NO_CAST_TO_ASCII QT_DISABLE_DEPRECATED_BEFORE=0x060400)

# overlapse_view(NAME SOURCES ... PUBLIC deps...): a folder of Qt code. All share one precompiled header.
function(overlapse_view name)
  overlapse_library(gui_${name} OWN_HEADERS ${ARGN})
  target_link_libraries(overlapse_gui_${name} PUBLIC overlapse_qt)
  set_target_properties(overlapse_gui_${name} PROPERTIES AUTOMOC ON)
  if(NOT name STREQUAL support)
    target_precompile_headers(overlapse_gui_${name} REUSE_FROM overlapse_gui_support)
  endif()
endfunction()

add_subdirectory(support)
add_subdirectory(timeline)
add_subdirectory(plots)
add_subdirectory(capture)
add_subdirectory(editor)
add_subdirectory(export)
add_subdirectory(record)
add_subdirectory(window)

overlapse_program(overlapse-gui SOURCES main.cpp LINK overlapse::gui_window)
