#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/base/units.h"

namespace overlapse {

/// One thing that a sweep varies: a key of the scenario, or its variants.
struct Axis {
  std::string key;  ///< Empty for the variants.
  std::string label;
  Quantity quantity = Quantity::None;
  /// In their exact spelling.
  std::vector<std::string> values;

  /// For reading: "16 MiB", "4,096". It is not rounded where it would read as its neighbour does.
  [[nodiscard]] std::string shown(std::size_t value) const;

  bool operator==(const Axis&) const = default;
};

/// The points of a sweep are all combinations of its axes' values, and the last axis changes fastest. With no
/// axis there is one point.
struct SweepGrid {
  /// The variants, the second sweep and the sweep, as far as there are any.
  std::vector<Axis> axes;

  [[nodiscard]] std::size_t size() const;
  /// The position in each axis's values.
  [[nodiscard]] std::vector<std::size_t> placeOf(std::size_t point) const;
  [[nodiscard]] std::size_t pointAt(const std::vector<std::size_t>& place) const;
  /// "Two streams, Blocks = 64", or with `axisCount` only as far as that many axes go.
  [[nodiscard]] std::string labelOf(std::size_t point) const { return labelOf(point, axes.size()); }
  [[nodiscard]] std::string labelOf(std::size_t point, std::size_t axisCount) const;

  bool operator==(const SweepGrid&) const = default;
};

}  // namespace overlapse
