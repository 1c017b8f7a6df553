#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/scenario/checks.h"
#include "core/trace/platform.h"

namespace overlapse {

/// What a probe found, with one device looked at closely.
struct Machine {
  Platform platform;
  Capacity capacity;
  /// Other programs that are working on that device. Absent where NVML cannot tell.
  std::optional<std::uint32_t> otherProcesses;
  /// Why runs here cannot be traced, if they cannot.
  std::optional<std::string> cannotTrace;
};

}  // namespace overlapse
