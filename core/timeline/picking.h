#pragma once

#include <optional>

#include "core/timeline/scene.h"

namespace overlapse {

/// The item at a point, or the nearest within a few pixels, so that the thinnest can be picked too.
/// `y` counts from the top of the first row.
std::optional<Item> itemAt(const Scene& scene, double x, double y);

/// The time at `x`, drawn to the start or end of an item close by, which lets a gap be measured exactly.
Nanos snappedTime(const Scene& scene, double x, double y);

/// The item before or after it in its lane, within the part's window.
std::optional<Item> neighbourOf(const Scene& scene, Item item, bool backwards);

}  // namespace overlapse
