#pragma once

#include "core/schedule/network.h"

namespace overlapse::schedule {

/// The progress of whatever runs on one resource. All of it slows down alike, so one clock serves all: a node
/// ends when this has advanced by its work.
class SharedClock {
public:
  [[nodiscard]] std::uint32_t load() const { return load_; }

  /// These two return the reading at `now`, which must not lie before that of the last call.
  ExactNanos add(Nanos now, std::uint32_t demand) {
    advanceTo(now);
    // Small readings stay exact.
    if (load_ == 0) reading_ = {};
    load_ += demand;
    return reading_;
  }

  ExactNanos remove(Nanos now, std::uint32_t demand) {
    advanceTo(now);
    load_ -= demand;
    return reading_;
  }

  /// When it will show that, if the load stays.
  [[nodiscard]] Nanos timeOf(ExactNanos reading) const {
    return since_ + wholeNanos(std::max(ExactNanos{}, reading - reading_) * slowdown());
  }

private:
  [[nodiscard]] double slowdown() const { return load_ > kWhole ? static_cast<double>(load_) / kWhole : 1; }

  void advanceTo(Nanos now) {
    if (load_ > 0) reading_ += ExactNanos(now - since_) / slowdown();
    since_ = now;
  }

  Nanos since_{};
  ExactNanos reading_{};
  std::uint32_t load_ = 0;
};

}  // namespace overlapse::schedule
