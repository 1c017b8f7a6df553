overlapse_test_program(gpu-subject SOURCES subject.cpp LINK overlapse::runner)

add_library(bare-tracer MODULE bare_tracer.cpp)
overlapse_configure(bare-tracer)
target_link_libraries(bare-tracer PRIVATE overlapse::activity)
set_target_properties(bare-tracer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OVERLAPSE_TEST_DIR})

overlapse_tests(gpu-tests gpu SOURCES compare_test.cpp experiment_test.cpp explain_test.cpp exported_code_test.cpp measurement_test.cpp record_test.cpp
  LINK overlapse::test_support GTest::gmock_main)
set_source_files_properties(exported_code_test.cpp PROPERTIES
  COMPILE_DEFINITIONS OVERLAPSE_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
target_precompile_headers(gpu-tests REUSE_FROM overlapse_test_support)
add_dependencies(gpu-tests gpu-subject overlapse-runner overlapse-tracer)

if(OVERLAPSE_GUI)
  overlapse_tests(gpu-window-tests gpu SOURCES window_test.cpp LINK overlapse::window_driver)
  add_dependencies(gpu-window-tests overlapse-runner overlapse-tracer)
endif()
