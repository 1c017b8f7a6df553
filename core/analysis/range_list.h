#pragma once

#include <vector>

#include "core/analysis/overlap.h"
#include "core/base/watch.h"

namespace overlapse {

/// All NVTX ranges or annotations of one name, with the operations that were issued inside them.
struct RangeSummary {
  NameId name{};
  std::uint64_t count = 0;
  /// The sum of their durations on the host.
  Nanos total{};
  /// As `--range` gives them.
  std::vector<DeviceStats> devices;
};

struct RangeList {
  /// The longest in total first.
  std::vector<RangeSummary> ranges;
  /// Before that was cut to its limit.
  std::size_t names = 0;
};

/// Marks, which take no time, are left out. Beyond one sort it costs what the operations inside the listed
/// ranges do.
RangeList listRanges(const std::shared_ptr<const Trace>& trace, std::size_t limit, const Watch& watch = {});

/// What tables and the JSON hold at most.
inline constexpr std::size_t kMostRangesListed = 500;

}  // namespace overlapse
