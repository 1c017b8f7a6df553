#pragma once

#include <cstdint>

#include "core/scenario/scenario.h"

namespace overlapse {

/// The blocks that put device memory into the state that a scenario asks for.
struct Ballast {
  std::uint64_t blockBytes = 0;
  std::uint64_t blocks = 0;
  /// So many are freed again once all have been allocated.
  std::uint64_t holes = 0;

  /// The holes are spread evenly.
  [[nodiscard]] bool isHole(std::uint64_t block) const {
    return (block + 1) * holes / blocks > block * holes / blocks;
  }
};

/// Every GPU hands out memory in multiples of this.
inline constexpr std::uint64_t kDevicePage = 2 * kMiB;
/// Enough for holes that are smaller than a large allocation, and few enough to be made within a second.
inline constexpr std::uint64_t kFragments = 1024;

/// `neededBytes` is what the steps are still going to allocate.
Ballast ballastFor(const Scenario::Memory& memory, std::uint64_t freeBytes, std::uint64_t totalBytes,
                   std::uint64_t neededBytes);

}  // namespace overlapse
