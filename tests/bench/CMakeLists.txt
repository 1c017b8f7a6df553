find_package(benchmark REQUIRED)

overlapse_test_program(overlapse-bench
  SOURCES large_capture.cpp main.cpp open_bench.cpp timeline_bench.cpp
  LINK overlapse::gui_capture overlapse::formats benchmark::benchmark)
