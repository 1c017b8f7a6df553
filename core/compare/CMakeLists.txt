overlapse_library(compare
  SOURCES environment.cpp classes.cpp comparison.cpp differences.cpp matching.cpp overlay.cpp profile.cpp
          scoreboard.cpp sentences.cpp verdict.cpp
  PUBLIC overlapse::sweep overlapse::explain overlapse::scenario)
