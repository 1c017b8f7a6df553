overlapse_library(report
  SOURCES comparison_output.cpp html_report.cpp markup.cpp plot_svg.cpp timeline_svg.cpp
  PUBLIC overlapse::compare overlapse::formats overlapse::picture)
