#pragma once

#include <algorithm>
#include <chrono>

namespace overlapse {

/// A duration, or an instant on the clock of one trace. Instants exceed 2^53, so subtract an origin
/// before one becomes a double.
using Nanos = std::chrono::nanoseconds;

/// The half-open stretch of time [start, end).
struct Interval {
  Nanos start{};
  Nanos end{};

  [[nodiscard]] constexpr Nanos length() const { return end - start; }
  [[nodiscard]] constexpr bool contains(Nanos instant) const { return start <= instant && instant < end; }

  /// Whether `span` has any part in here. A span of no length counts where its instant does.
  [[nodiscard]] constexpr bool touches(Interval span) const {
    return contains(span.start) || span.contains(start);
  }

  [[nodiscard]] constexpr Interval clippedTo(Interval bounds) const {
    return {std::clamp(start, bounds.start, bounds.end), std::clamp(end, bounds.start, bounds.end)};
  }

  [[nodiscard]] constexpr Interval joinedWith(Interval other) const {
    return {std::min(start, other.start), std::max(end, other.end)};
  }

  bool operator==(const Interval&) const = default;
};

constexpr double ratio(Nanos part, Nanos whole) {
  return static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

inline Nanos scaled(Nanos duration, double factor) {
  return std::chrono::round<Nanos>(duration * factor);
}

}  // namespace overlapse
