#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/units.h"

namespace overlapse {

/// What "8 sm" and "50%" are measured by.
struct SweepScale {
  std::uint64_t smCount = 0;
  std::uint64_t freeDeviceBytes = 0;
};

/// A sweep's values with its ranges written out, numbers in their exact spelling, and each once. Throws
/// InputError, also as soon as there are more than a sweep may have.
std::vector<std::string> expandValues(std::span<const std::string> values, Quantity quantity,
                                      const SweepScale& scale);

}  // namespace overlapse
