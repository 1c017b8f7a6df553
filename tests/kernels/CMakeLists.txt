overlapse_tests(tracer-tests kernels
  SOURCES buffer_pool_test.cpp nvtx_log_test.cpp session_test.cpp translator_test.cpp
  LINK overlapse::activity overlapse::test_support GTest::gmock_main)
target_precompile_headers(tracer-tests REUSE_FROM overlapse_test_support)

foreach(ending "" -tsan)
  add_library(cupti-double${ending} SHARED cupti_double.cpp)
  overlapse_configure(cupti-double${ending})
  set_target_properties(cupti-double${ending} PROPERTIES
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${OVERLAPSE_TEST_DIR})
  target_link_libraries(cupti-double${ending} PUBLIC overlapse::toolkit)
  target_include_directories(cupti-double${ending} SYSTEM PUBLIC ${CUPTI_INCLUDE_DIR})
  overlapse_test_program(traced-program${ending} SOURCES traced_program.cpp LINK cupti-double${ending})
  set_target_properties(traced-program${ending} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_dependencies(tracer-tests traced-program${ending} overlapse-tracer${ending})
endforeach()

# The tracer once more, with ThreadSanitizer.
get_target_property(sources overlapse-tracer SOURCES)
get_target_property(more_sources overlapse_activity SOURCES)
list(APPEND sources ${more_sources})
list(FILTER sources INCLUDE REGEX "^[a-z_]+\\.cpp$")
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/kernels/tracer/)
add_library(overlapse-tracer-tsan MODULE ${sources})
overlapse_configure(overlapse-tracer-tsan)
set_target_properties(overlapse-tracer-tsan PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OVERLAPSE_TEST_DIR})
target_compile_definitions(overlapse-tracer-tsan PRIVATE OVERLAPSE_CUPTI_FOLDER="")
target_include_directories(overlapse-tracer-tsan SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
target_link_libraries(overlapse-tracer-tsan PRIVATE overlapse::ovl overlapse::toolkit)
foreach(target overlapse-tracer-tsan cupti-double-tsan traced-program-tsan)
  target_compile_options(${target} PRIVATE -fsanitize=thread -O1 -g1)
  target_link_options(${target} PRIVATE -fsanitize=thread)
  # The lint has read these sources already.
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
