overlapse_library(prove SOURCES fix.cpp proof.cpp PUBLIC overlapse::compare overlapse::explain overlapse::launch)
