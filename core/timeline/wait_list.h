#pragma once

#include "core/timeline/scene.h"

namespace overlapse {

/// The same in both themes and in every capture.
Colour colourOf(Cause cause);

/// A bar for the time in which a stream or a thread was held up, in pixels of the layout.
struct WaitBar {
  double left = 0;
  double right = 0;
  double top = 0;
  double height = 0;
  Cause cause = Cause::Unexplained;
  /// Whether nothing else is drawn there, so that the cause can be written above it.
  bool hasRoom = false;
  /// Of its longest wait, if the host was seen at work in that.
  StackId hostStack = StackId::None;
};

/// For the causes that are findings, and the rows between `top` and `bottom`. Each pixel takes the wait at
/// its middle, so the cost follows the pixels.
std::vector<WaitBar> waitBarsOf(const Scene& scene, double top, double bottom);

}  // namespace overlapse
