#pragma once

#include <map>

#include "kernels/tracer/stacks/cpu_quota.h"

namespace overlapse::tracer {

/// Finds when threads were ready to run and had no core, from the system's sums of such times. For one
/// thread.
class CoreWaits {
public:
  /// What it remembers of one thread.
  struct Account {
    std::optional<Nanos> sum;
    Nanos accountedUntil{};
  };

  struct Found {
    Interval time;
    bool isThrottled = false;
  };

  explicit CoreWaits(std::optional<CpuQuota> quota) : quota_(std::move(quota)) {}

  /// `sum` is all that the thread has waited so far. The system adds a wait to that when it ends, so what is
  /// new is taken to end `now`.
  std::optional<Found> look(Account& account, Nanos sum, Nanos now);

private:
  std::optional<CpuQuota> quota_;
  /// The quota's sum, by when it was read.
  std::map<Nanos, Nanos> throttled_;
};

}  // namespace overlapse::tracer
