#pragma once

#include <functional>
#include <map>

#include "core/statistics/steps.h"

namespace overlapse {

/// What some code takes of a program's steps.
struct StepTimes {
  Nanos gpu{};
  Nanos host{};
  /// Of the host too, but in a sync, a blocking copy or a launch into a full queue.
  Nanos waiting{};
  /// The sum over its operations of their time on the GPU, times how far into its step each starts, both in
  /// nanoseconds.
  double lateness = 0;

  [[nodiscard]] Nanos total() const { return gpu + host + waiting; }
  StepTimes& operator+=(const StepTimes& other);
};

/// By stack, and by the outermost range that is well shorter than a step.
using TimesByPlace = std::map<std::pair<StackId, std::optional<NameId>>, StepTimes>;

/// Divides the busy time of the process's GPUs in the part, and the time in which the host issued that work.
/// Neither has a nanosecond twice. The ranges of a library do not count.
TimesByPlace timesOfSteps(const Part& part, const Steps& steps,
                          const std::function<bool(std::string_view)>& isOfLibrary);

}  // namespace overlapse
