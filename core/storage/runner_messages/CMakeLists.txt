overlapse_library(runner_messages
  SOURCES messages.cpp
  PUBLIC overlapse::scenario overlapse::trace
  PRIVATE overlapse::storage)
