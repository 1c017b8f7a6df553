overlapse_library(job
  SOURCES clocks.cpp job.cpp merging.cpp
  PUBLIC overlapse::trace)
