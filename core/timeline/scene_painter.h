#pragma once

#include <cmath>

#include "core/timeline/load.h"
#include "core/timeline/scene.h"
#include "core/timeline/surface.h"

namespace overlapse {

inline constexpr double kRulerHeight = 24;
inline constexpr double kGutterWidth = 124;
inline constexpr double kRightMargin = 12;

/// The room that a scene is painted in: the ruler at the top, and under it the rows, scrolled.
struct Canvas {
  double width = 0;
  double height = 0;
  double scroll = 0;
  double pixelRatio = 1;

  /// Add it to a layout's y to get the canvas's.
  [[nodiscard]] double rowOffset() const { return kRulerHeight - scroll; }
  [[nodiscard]] Viewport viewportOf(Interval time) const {
    return {time, kGutterWidth, std::max(1.0, width - kGutterWidth - kRightMargin)};
  }
  /// Rounds to a device pixel, so that edges stay sharp.
  [[nodiscard]] double snap(double position) const { return std::round(position * pixelRatio) / pixelRatio; }
};

/// Onto a background of the palette's surface colour, which the caller provides.
void paintScene(Surface& surface, const Scene& scene, const Canvas& canvas);

/// Kernels from the bottom of `area` up, with transfers on top of them.
void paintLoad(Surface& surface, const Load& load, const Surface::Rect& area, const Palette& palette,
               double pixelRatio);

/// A line with a head at `to`.
void paintArrow(Surface& surface, Surface::Point from, Surface::Point to, Colour ink);

}  // namespace overlapse
