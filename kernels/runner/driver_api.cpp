#include "kernels/runner/driver_api.h"

#include "core/base/error.h"

namespace overlapse::runner {
namespace {

/// The driver and the runtime give the same number to the same error.
void checkDriver(CUresult status, std::string_view call) {
  check(static_cast<cudaError_t>(status), call);
}

}  // namespace

DriverApi::DriverApi()
    : library_("libcuda.so.1"),
      init_(library_.find<decltype(cuInit)>("cuInit")),
      createEvent_(library_.find<decltype(cuEventCreate)>("cuEventCreate")) {
  if (init_ == nullptr || createEvent_ == nullptr) {
    throw NoGpuError("The NVIDIA driver cannot be loaded: " + library_.error());
  }
}

void DriverApi::init() const {
  checkDriver(init_(0), "cuInit");
}

OwnedEvent DriverApi::createEvent(bool timing) const {
  CUevent event = nullptr;
  checkDriver(createEvent_(&event, timing ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING), "cuEventCreate");
  return OwnedEvent(event);
}

}  // namespace overlapse::runner
