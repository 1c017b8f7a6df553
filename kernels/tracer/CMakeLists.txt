# FindCUDAToolkit's own CUDA::cupti misses some layouts, in which the headers are under extras/.
find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
find_library(CUPTI_LIBRARY cupti HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/lib64)
if(NOT CUPTI_INCLUDE_DIR OR NOT CUPTI_LIBRARY)
  message(WARNING "CUPTI was not found. Runs will give untraced times and no timeline.")
  return()
endif()

overlapse_library(activity
  SOURCES buffer_pool.cpp translator.cpp
  PUBLIC overlapse::trace CUDA::toolkit ${CUPTI_LIBRARY})
target_include_directories(overlapse_activity SYSTEM PUBLIC ${CUPTI_INCLUDE_DIR})

add_library(overlapse-tracer MODULE cupti_control.cpp entry_points.cpp session.cpp)
overlapse_configure(overlapse-tracer)
target_link_libraries(overlapse-tracer PRIVATE overlapse::activity overlapse::ovl)
target_link_options(overlapse-tracer PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(overlapse-tracer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OVERLAPSE_LIB_DIR})
