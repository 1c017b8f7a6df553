#pragma once

#include <memory>
#include <string_view>
#include <type_traits>

#include <cuda_runtime_api.h>

namespace overlapse::runner {

[[noreturn]] void throwCudaError(cudaError_t status, std::string_view call);

/// Throws RunError unless the call succeeded.
inline void check(cudaError_t status, std::string_view call) {
  if (status != cudaSuccess) throwCudaError(status, call);
}

/// After a GPU fault every call fails, so a failure to release says nothing new.
template <auto Release>
struct Releaser {
  template <typename Handle>
  void operator()(Handle handle) const {
    static_cast<void>(Release(handle));
  }
};

template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedStream = Owned<cudaStream_t, cudaStreamDestroy>;
using OwnedEvent = Owned<cudaEvent_t, cudaEventDestroy>;
using DeviceMemory = Owned<void*, cudaFree>;
using PinnedMemory = Owned<void*, cudaFreeHost>;

// No bytes give a null pointer without a call.
DeviceMemory allocateDevice(std::size_t bytes);
PinnedMemory allocatePinned(std::size_t bytes);

OwnedEvent createEvent(bool timing);

struct MemoryInfo {
  std::size_t free = 0;
  std::size_t total = 0;
};

MemoryInfo deviceMemoryNow();

}  // namespace overlapse::runner
