overlapse_library(trace
  SOURCES batches.cpp call_index.cpp call_kinds.cpp capture.cpp code_paths.cpp collectives.cpp
          communication.cpp cupti_release.cpp demangle.cpp event_marks.cpp flame_chart.cpp function_names.cpp
          gpu_identity.cpp gpu_uuid.cpp graph_nodes.cpp kernel_names.cpp labels.cpp lanes.cpp memory_curve.cpp
          names.cpp overview.cpp platform.cpp ranks.cpp records.cpp restacking.cpp shown_names.cpp sites.cpp
          source_text.cpp stacks.cpp trace.cpp
  PUBLIC overlapse::base)
if(NOT MSVC)
  # The C++ library's own demangler knows neither bfloat16 nor names of CUTLASS's length.
  find_library(IBERTY_LIBRARY iberty REQUIRED)
  find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h REQUIRED)
  target_link_libraries(overlapse_trace PRIVATE ${IBERTY_LIBRARY})
  target_include_directories(overlapse_trace SYSTEM PRIVATE ${IBERTY_INCLUDE_DIR})
endif()
