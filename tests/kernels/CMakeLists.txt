overlapse_tests(tracer-tests kernels
  SOURCES buffer_pool_test.cpp translator_test.cpp
  LINK overlapse::activity overlapse::test_support GTest::gmock_main)
target_precompile_headers(tracer-tests REUSE_FROM overlapse_test_support)
