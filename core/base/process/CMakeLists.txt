overlapse_library(process SOURCES child_${OVERLAPSE_SYSTEM}.cpp process.cpp PUBLIC overlapse::base)
