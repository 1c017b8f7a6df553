overlapse_library(toolkit SOURCES libraries.cpp PUBLIC overlapse::base)
target_include_directories(overlapse_toolkit SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
