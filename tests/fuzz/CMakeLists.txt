overlapse_library(fuzz_targets SOURCES plain_blocks.cpp targets.cpp PUBLIC overlapse::commands)

overlapse_tests(fuzz-tests core SOURCES replay_test.cpp LINK overlapse::fuzz_targets overlapse::test_support GTest::gmock_main)
target_precompile_headers(fuzz-tests REUSE_FROM overlapse_test_support)

# Any build compiles it, but only that of ./dev fuzz has libFuzzer to link it with.
overlapse_library(fuzzer SOURCES fuzzer.cpp PUBLIC overlapse::fuzz_targets)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  overlapse_test_program(overlapse-fuzz SOURCES fuzzer.cpp LINK overlapse::fuzz_targets -fsanitize=fuzzer)
endif()
