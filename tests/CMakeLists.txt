find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
if(OVERLAPSE_GUI AND NOT WIN32)
  find_package(Qt6 REQUIRED COMPONENTS Test)
endif()

# Test programs lie in check/ beside bin/, so they find the programs and their fixtures wherever the build
# tree is copied, such as to a machine with a GPU.
set(OVERLAPSE_TEST_DIR ${PROJECT_BINARY_DIR}/check)
file(GLOB_RECURSE fixtures RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS fixtures/*)
foreach(fixture IN LISTS fixtures)
  configure_file(${fixture} ${OVERLAPSE_TEST_DIR}/${fixture} COPYONLY)
endforeach()

function(overlapse_test_program name)
  overlapse_program(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OVERLAPSE_TEST_DIR})
endfunction()

# overlapse_tests(NAME LABEL SOURCES ... LINK deps...)
function(overlapse_tests name label)
  overlapse_test_program(${name} ${ARGN})
  if(WIN32)
    # As a whole, since Wine is slow to start a program.
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
    return()
  endif()
  target_compile_options(${name} PRIVATE -fPIC)  # As the libraries whose precompiled headers it shares.
  gtest_discover_tests(${name} DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${label} TIMEOUT 400)
endfunction()

add_subdirectory(support)
add_subdirectory(core)
if(WIN32)
  if(MINGW AND TARGET overlapse-tracer)
    add_subdirectory(windows)
  endif()
  return()
endif()

add_test(NAME Dev.PicksAToolkitThatSuits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dev/cuda-toolkit_test.sh)
add_test(NAME Install.WorksWhereverItIsMoved COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dev/install_test.sh ${PROJECT_BINARY_DIR})

add_subdirectory(cli)
add_subdirectory(fuzz)
if(OVERLAPSE_GUI)
  add_subdirectory(gui)
  add_subdirectory(bench)
endif()
if(TARGET overlapse-tracer)
  add_subdirectory(kernels)
  add_subdirectory(gpu)
endif()
