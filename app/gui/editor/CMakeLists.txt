overlapse_view(editor
  SOURCES field_editor.cpp field_form.cpp preset_chooser.cpp scenario_document.cpp scenario_panel.cpp step_table.cpp
  PUBLIC overlapse::gui_support overlapse::scenario)
