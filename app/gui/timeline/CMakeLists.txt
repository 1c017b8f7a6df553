overlapse_view(timeline
  SOURCES overlay_painter.cpp overview_strip.cpp row_menu.cpp qt_surface.cpp text_cache.cpp timeline_panel.cpp timeline_view.cpp
  PUBLIC overlapse::gui_support QCustomPlotQt6::QCustomPlotQt6)
