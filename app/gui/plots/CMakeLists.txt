overlapse_view(plots
  SOURCES answer_page.cpp plot_axes.cpp plot_view.cpp points_table.cpp
  PUBLIC overlapse::gui_timeline overlapse::answer)
