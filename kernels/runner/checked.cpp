#include "kernels/runner/checked.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/units.h"

namespace overlapse::runner {
namespace {

std::string_view wayOut(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation: return " Lower the sizes, or close what else is using the memory.";
    case cudaErrorLaunchTimeout: return " The display's watchdog ended a kernel: give each launch less work.";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return " The toolkit that built Overlapse does not suit this GPU and driver: update the driver, or run "
             "./dev build on this machine.";
    case cudaErrorDevicesUnavailable:
      return " Another process may hold the GPU in exclusive mode: see nvidia-smi.";
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchFailure:
    case cudaErrorECCUncorrectable:
      return " The GPU faulted. The next run starts a fresh process; if it faults again, look for Xid in "
             "dmesg.";
    default: return "";
  }
}

}  // namespace

void throwCudaError(cudaError_t status, std::string_view call) {
  throw RunError(fmt::format("{} failed: {} ({}).{}", call, cudaGetErrorString(status),
                             cudaGetErrorName(status), wayOut(status)));
}

DeviceMemory allocateDevice(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = bytes > 0 ? cudaMalloc(&memory, bytes) : cudaSuccess;
  if (status != cudaSuccess) throwCudaError(status, "cudaMalloc of " + formatBytes(bytes));
  return DeviceMemory(memory);
}

PinnedMemory allocatePinned(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = bytes > 0 ? cudaMallocHost(&memory, bytes) : cudaSuccess;
  if (status != cudaSuccess) throwCudaError(status, "cudaMallocHost of " + formatBytes(bytes));
  return PinnedMemory(memory);
}

OwnedEvent createEvent(bool timing) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, timing ? cudaEventDefault : cudaEventDisableTiming),
        "cudaEventCreateWithFlags");
  return OwnedEvent(event);
}

MemoryInfo deviceMemoryNow() {
  MemoryInfo info;
  check(cudaMemGetInfo(&info.free, &info.total), "cudaMemGetInfo");
  return info;
}

}  // namespace overlapse::runner
