overlapse_view(editor
  SOURCES code_panel.cpp cuda_highlighter.cpp field_editor.cpp field_form.cpp preset_chooser.cpp scenario_document.cpp
          scenario_panel.cpp step_table.cpp sweep_form.cpp
  PUBLIC overlapse::gui_support overlapse::cuda_export)
