#pragma once

#include <string_view>
#include <vector>

#include "core/base/files.h"
#include "core/base/system.h"

namespace overlapse {

inline constexpr const char* kDriverLibrary = kOnWindows ? "nvcuda.dll" : "libcuda.so.1";

/// The newest CUDA release that the driver supports, coded like CUDART_VERSION; 0 without a driver. Asking
/// does not start CUDA.
int driverRelease();

/// The DLLs whose names begin with `stem` in the CUDA toolkits of this Windows machine: those of CUDA_PATH
/// first, then the others from the newest on.
std::vector<fs::path> toolkitDlls(std::string_view stem);

}  // namespace overlapse
