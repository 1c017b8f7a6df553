#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "core/base/interval.h"

namespace overlapse::tracer {

/// Something that the program does to begin and end the recording.
struct Trigger {
  /// The name of NVTX ranges, or a pattern. Without one it is cudaProfilerStart and cudaProfilerStop.
  std::optional<std::string> range;
  /// From 1.
  std::uint64_t nth = 1;
  /// 0 for no end.
  std::uint64_t count = 0;
};

/// When to record, on CUPTI's clock. Any thread may call it.
class RecordedTime {
public:
  explicit RecordedTime(Interval byClock) : stretch_(byClock) {}
  explicit RecordedTime(Trigger trigger)
      : trigger_(std::move(trigger)), stretch_{Nanos::max(), Nanos::max()} {}

  /// The present one, or the last or the next.
  [[nodiscard]] Interval stretch();
  [[nodiscard]] bool followsProfilerCalls() const { return trigger_ && !trigger_->range; }

  void rangeBegins(std::string_view name, Nanos now);
  void rangeEnds(std::string_view name, Interval time);
  void profilerSwitches(bool on, Nanos now);
  /// Whether any of those three has changed the stretch since this was last asked.
  bool takeChange() { return changed_ && changed_.exchange(false); }

private:
  [[nodiscard]] bool counts(std::string_view name) const;

  const std::optional<Trigger> trigger_;
  std::mutex mutex_;
  Interval stretch_;
  std::uint64_t begun_ = 0;
  std::uint64_t ended_ = 0;
  std::atomic<bool> changed_ = false;
};

}  // namespace overlapse::tracer
