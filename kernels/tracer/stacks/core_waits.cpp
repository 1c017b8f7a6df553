#include "kernels/tracer/stacks/core_waits.h"

#include <algorithm>
#include <utility>

namespace overlapse::tracer {

std::optional<CoreWaits::Found> CoreWaits::look(Account& account, Nanos sum, Nanos now) {
  // Any thread that wakes waits a little, and so does one that shares its core with the sampler.
  constexpr Nanos kShortest = std::chrono::microseconds(300);
  // Or throttling that no sampled thread felt would be taken for the cause of a later wait.
  constexpr Nanos kLongestUnread = std::chrono::milliseconds(20);
  constexpr std::size_t kMostReadings = 256;
  const std::optional<Nanos> before = std::exchange(account.sum, sum);
  if (!before) account.accountedUntil = now;
  const Interval time{std::max(now - (sum - before.value_or(sum)), account.accountedUntil), now};
  const bool counts = time.length() >= kShortest;
  if (quota_ && (counts || throttled_.empty() || now - throttled_.rbegin()->first > kLongestUnread)) {
    throttled_[now] = quota_->throttled();
    if (throttled_.size() > kMostReadings) throttled_.erase(throttled_.begin());
  }
  if (!counts) return std::nullopt;
  account.accountedUntil = now;
  if (!quota_) return Found{time};
  auto earlier = throttled_.upper_bound(time.start);
  if (earlier != throttled_.begin()) --earlier;
  return Found{time, 2 * (throttled_[now] - earlier->second) >= time.length()};
}

}  // namespace overlapse::tracer
