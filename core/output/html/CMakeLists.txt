overlapse_library(html
  SOURCES html_report.cpp markup.cpp plot_svg.cpp timeline_svg.cpp
  PUBLIC overlapse::output overlapse::timeline)
