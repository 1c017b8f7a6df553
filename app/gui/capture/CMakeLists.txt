overlapse_view(capture
  SOURCES breakdown_pane.cpp capture_document.cpp capture_view.cpp collectives_pane.cpp details_pane.cpp
          facts_pane.cpp figure_tiles.cpp findings_pane.cpp highlighting.cpp operations_pane.cpp
          point_chooser.cpp point_view.cpp preview_panel.cpp ranges_pane.cpp ranks_pane.cpp source_model.cpp
          source_pane.cpp step_parts_bar.cpp steps_bar.cpp summary_pane.cpp what_if.cpp
  PUBLIC overlapse::gui_plots overlapse::prove
  PRIVATE overlapse::output)
