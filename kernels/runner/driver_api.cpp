#include "kernels/runner/driver_api.h"

#include <array>

#include "core/base/error.h"
#include "kernels/toolkit/libraries.h"

namespace overlapse::runner {
namespace {

/// The driver and the runtime give the same number to the same error.
void checkDriver(CUresult status, std::string_view call) {
  check(static_cast<cudaError_t>(status), call);
}

}  // namespace

DriverApi::DriverApi()
    : library_(kDriverLibrary),
      init_(library_.find<decltype(cuInit)>("cuInit")),
      createEvent_(library_.find<decltype(cuEventCreate)>("cuEventCreate")) {
  if (init_ == nullptr || createEvent_ == nullptr) {
    throw NoGpuError("The NVIDIA driver cannot be loaded: " + library_.error());
  }
}

void DriverApi::init() const {
  checkDriver(init_(0), "cuInit");
}

// The runtime has these only in cudaDeviceProp, whose layout differs between the releases that it may be of.
std::string DriverApi::nameOf(int device) const {
  std::array<char, 256> name{};
  checkDriver(library_.find<decltype(cuDeviceGetName)>("cuDeviceGetName")(name.data(), name.size(), device),
              "cuDeviceGetName");
  return name.data();
}

std::uint64_t DriverApi::memoryOf(int device) const {
  std::size_t bytes = 0;
  checkDriver(library_.find<decltype(cuDeviceTotalMem)>("cuDeviceTotalMem_v2")(&bytes, device),
              "cuDeviceTotalMem");
  return bytes;
}

std::optional<GpuUuid> DriverApi::uuidOf(int device) const {
  auto* const query = library_.find<CUresult(CUuuid*, CUdevice)>("cuDeviceGetUuid_v2");
  CUuuid uuid{};
  if (query == nullptr || query(&uuid, device) != CUDA_SUCCESS) return std::nullopt;
  return GpuUuid::fromBytes({std::data(uuid.bytes), std::size(uuid.bytes)});
}

std::optional<std::uint64_t> DriverApi::adapterOf(int device) const {
  auto* const query = library_.find<decltype(cuDeviceGetLuid)>("cuDeviceGetLuid");
  std::uint64_t luid = 0;
  unsigned nodes = 0;
  const bool found =
      query != nullptr && query(reinterpret_cast<char*>(&luid), &nodes, device) == CUDA_SUCCESS;
  return found ? std::optional(luid) : std::nullopt;
}

OwnedEvent DriverApi::createEvent(bool timing) const {
  CUevent event = nullptr;
  checkDriver(createEvent_(&event, timing ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING), "cuEventCreate");
  return OwnedEvent(event);
}

}  // namespace overlapse::runner
