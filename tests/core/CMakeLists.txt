file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
find_package(SQLite3 REQUIRED)
overlapse_tests(core-tests core SOURCES ${sources} LINK overlapse::test_support overlapse::picture SQLite::SQLite3 ZLIB::ZLIB GTest::gmock_main)
set_source_files_properties(code/cuda_source_test.cpp PROPERTIES
  COMPILE_DEFINITIONS OVERLAPSE_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
target_precompile_headers(core-tests REUSE_FROM overlapse_test_support)
