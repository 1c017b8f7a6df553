overlapse_view(record SOURCES record_panel.cpp PUBLIC overlapse::gui_support overlapse::run)
