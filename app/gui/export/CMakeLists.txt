overlapse_view(export
  SOURCES comparison_export.cpp export_dialog.cpp export_request.cpp picture.cpp picture_file.cpp plots_picture.cpp
  PUBLIC overlapse::gui_plots overlapse::html overlapse::cuda_export)
