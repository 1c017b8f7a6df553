overlapse_view(export
  SOURCES export_dialog.cpp export_request.cpp picture.cpp
  PUBLIC overlapse::gui_timeline overlapse::formats)
