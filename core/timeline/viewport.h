#pragma once

#include <string>
#include <vector>

#include "core/base/interval.h"

namespace overlapse {

/// Maps a stretch of time onto the pixels [left, left + width).
struct Viewport {
  Interval time{Nanos(0), Nanos(1)};
  double left = 0;
  double width = 1;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double xOf(Nanos instant) const {
    return left + (ratio(instant - time.start, time.length()) * width);
  }
  [[nodiscard]] double clampedXOf(Nanos instant) const { return std::clamp(xOf(instant), left, right()); }
  /// For the end of a line: well out of sight if it is outside, yet within a rasteriser's fixed point.
  [[nodiscard]] double nearXOf(Nanos instant) const {
    return std::clamp(xOf(instant), left - (8 * width), right() + (8 * width));
  }
  [[nodiscard]] Nanos timeAt(double x) const { return time.start + durationOf(x - left); }
  [[nodiscard]] Nanos durationOf(double pixels) const { return scaled(time.length(), pixels / width); }

  /// The edges of `count` columns of equal width, or of fewer where one would be under a nanosecond.
  [[nodiscard]] std::vector<Nanos> columnEdges(std::size_t count) const;
};

struct Tick {
  double x = 0;
  /// Empty for the small ticks in between.
  std::string label;
};

/// Round offsets from `origin`, in a unit that follows the zoom, with room for their labels.
std::vector<Tick> ticksOf(const Viewport& viewport, Nanos origin);

}  // namespace overlapse
