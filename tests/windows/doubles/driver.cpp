// Stands in for nvcuda.dll. Its GPU is the host: a launch takes the time that it asks for, and computes
// nothing. driver.def points the calls that have nothing to do at succeed().

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <string>

#include <cuda.h>

#include "core/base/system.h"
#include "kernels/device/arguments.h"

namespace {

std::uint64_t now() {
  return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch() /
                                    std::chrono::nanoseconds(1));
}

void* pointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): that is what it holds.
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" CUresult succeed() {
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned /*flags*/) {
  const std::string tracer = overlapse::variable("CUDA_INJECTION64_PATH");
  if (auto* start = overlapse::SharedLibrary(tracer).find<int()>("InitializeInjection")) start();
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = 12090;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  std::string("Test double").copy(name, static_cast<std::size_t>(size));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 49'152 : 8;
  return CUDA_SUCCESS;
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute /*attribute*/, CUkernel /*kernel*/,
                              CUdevice /*device*/) {
  *value = 1024;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  *free = *total = size_t{2} << 30U;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* memory, size_t bytes) {
  *memory = reinterpret_cast<CUdeviceptr>(std::calloc(bytes, 1));
  return CUDA_SUCCESS;
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  std::memcpy(pointer(to), pointer(from), bytes);
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary /*library*/, const char* name) {
  *kernel = reinterpret_cast<CUkernel>(new std::string(name));
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned gridX, unsigned /*gridY*/, unsigned /*gridZ*/,
                        unsigned /*blockX*/, unsigned /*blockY*/, unsigned /*blockZ*/, unsigned /*shared*/,
                        CUstream /*stream*/, void** arguments, void** /*extra*/) {
  using overlapse::SharedLibrary;
  const std::string& name = *reinterpret_cast<const std::string*>(kernel);
  const std::uint64_t start = now();
  const std::uint64_t end =
      start + (name == "spin" ? static_cast<const KernelArguments*>(arguments[0])->nanoseconds : 1);
  while (now() < end) {
  }
  const SharedLibrary cupti("cupti64_2025.2.1.dll", SharedLibrary::If::AlreadyLoaded);
  if (auto* note = cupti.find<void(const char*, unsigned, std::uint64_t, std::uint64_t)>("noteKernel")) {
    note(name.c_str(), gridX, start, end);
  }
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
