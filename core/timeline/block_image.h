#pragma once

#include <vector>

#include "core/timeline/scene.h"

namespace overlapse {

/// The blocks of a row of SMs as pixels, to be stretched over the row. Where several share a pixel it has
/// their mixed colour, the stronger the more of its slots and time they fill.
struct BlockImage {
  const LayoutRow* row = nullptr;
  std::size_t width = 0;
  std::size_t height = 0;
  /// Line after line.
  std::vector<Colour> pixels;
};

/// It costs a few nanoseconds for each block in view and for each pixel.
BlockImage blockImageOf(const Scene& scene, const LayoutRow& row, double pixelRatio);

}  // namespace overlapse
