#pragma once

#include "core/statistics/loops.h"
#include "core/statistics/steps.h"

namespace overlapse {

/// Adds a step for each pass. `bounds` are positions in the launches: where each begins, and then where the
/// last ends.
Steps stepsBetween(std::span<const std::size_t> bounds, const Trace& trace, std::span<const Launch> launches,
                   Steps steps);

/// By position: whether a launch is of the loop's body.
std::vector<bool> launchesOf(const Loop& loop, const Trace& trace, std::span<const Launch> launches);

/// A loop that runs before the main one, after it, or now and then between its steps.
struct OtherLoop {
  /// They have no figures yet.
  Steps steps;
  /// Each time that it runs: from the end of the operation before it to the end of its last.
  std::vector<Interval> turns;
};

/// Those in the launches that are not `ofMain`, the longest first.
std::vector<OtherLoop> loopsBeside(const Steps& main, const std::vector<bool>& ofMain, const Trace& trace,
                                   std::span<const Launch> launches);

}  // namespace overlapse
