overlapse_view(plots
  SOURCES answer_page.cpp plot_axes.cpp plot_view.cpp table_view.cpp
  PUBLIC overlapse::gui_timeline overlapse::sweep)
