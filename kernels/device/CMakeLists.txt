set(OVERLAPSE_CUDA_ARCH all CACHE STRING "nvcc's -arch: all (every GPU of the toolkit, plus PTX) or such as sm_90")

set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/fatbin.cpp)
if(NOT CMAKE_CROSSCOMPILING)
  set(host_compiler -ccbin ${CMAKE_CXX_COMPILER})
endif()
add_custom_command(
  OUTPUT ${fatbin}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -arch=${OVERLAPSE_CUDA_ARCH} -std=c++17 -Xfatbin -compress-all
          -Wno-deprecated-gpu-targets -Werror all-warnings ${host_compiler} -I${PROJECT_SOURCE_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${fatbin}
  DEPENDS kernels.cu arguments.h ${PROJECT_SOURCE_DIR}/core/base/block_report.h
  COMMENT "Compiling the kernels (-arch=${OVERLAPSE_CUDA_ARCH})"
  VERBATIM)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${fatbin} -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS ${fatbin} Embed.cmake
  VERBATIM)

overlapse_library(device OWN_HEADERS SOURCES ${embedded} PUBLIC overlapse::base)
