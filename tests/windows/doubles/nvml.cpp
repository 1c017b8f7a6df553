// Stands in for nvml.dll, with a GPU under the driver model that DOUBLE_MODEL numbers.

#include "core/base/system.h"

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" __declspec(dllexport) int nvmlDeviceGetDriverModel_v2(void* /*device*/, unsigned* current,
                                                                 unsigned* pending) {
  *current = *pending = static_cast<unsigned>(std::stoi("0" + overlapse::variable("DOUBLE_MODEL")));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
