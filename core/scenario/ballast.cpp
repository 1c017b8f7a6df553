#include "core/scenario/ballast.h"

#include <algorithm>

namespace overlapse {

Ballast ballastFor(const Scenario::Memory& memory, std::uint64_t freeBytes, std::uint64_t totalBytes,
                   std::uint64_t neededBytes) {
  const std::uint64_t usable = freeBytes - std::min(freeBytes, marginOf(memory, totalBytes));
  const std::uint64_t kept = (usable - std::min(usable, neededBytes)) / 100 * memory.fill;
  if (!memory.fragmented) return {kept / kDevicePage * kDevicePage, kept >= kDevicePage ? 1U : 0U};
  const std::uint64_t blockBytes =
      std::max<std::uint64_t>(usable / kFragments / kDevicePage, 1) * kDevicePage;
  return {blockBytes, usable / blockBytes, (usable / blockBytes) - (kept / blockBytes)};
}

}  // namespace overlapse
