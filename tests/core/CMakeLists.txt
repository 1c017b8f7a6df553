file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
overlapse_tests(core-tests core SOURCES ${sources} LINK overlapse::test_support overlapse::picture ZLIB::ZLIB GTest::gmock_main)
target_precompile_headers(core-tests REUSE_FROM overlapse_test_support)
