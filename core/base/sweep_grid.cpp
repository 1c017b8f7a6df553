#include "core/base/sweep_grid.h"

#include <fmt/format.h>

namespace overlapse {

std::string Axis::shown(std::size_t value) const {
  if (quantity == Quantity::None) return printable(values[value]);
  const auto rounded = [&](std::size_t i) {
    return i < values.size() ? formatQuantity(quantity, parseQuantity(quantity, values[i])) : "";
  };
  const std::string text = rounded(value);
  return text == rounded(value - 1) || text == rounded(value + 1) ? values[value] : text;
}

std::size_t SweepGrid::size() const {
  std::size_t points = 1;
  for (const Axis& axis : axes) points *= axis.values.size();
  return points;
}

std::vector<std::size_t> SweepGrid::placeOf(std::size_t point) const {
  std::vector<std::size_t> place(axes.size());
  for (std::size_t i = axes.size(); i-- > 0; point /= axes[i].values.size()) {
    place[i] = point % axes[i].values.size();
  }
  return place;
}

std::size_t SweepGrid::pointAt(const std::vector<std::size_t>& place) const {
  std::size_t point = 0;
  for (std::size_t i = 0; i < axes.size(); ++i) point = (point * axes[i].values.size()) + place[i];
  return point;
}

std::string SweepGrid::labelOf(std::size_t point, std::size_t axisCount) const {
  const auto place = placeOf(point);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < axisCount; ++i) {
    const Axis& axis = axes[i];
    const std::string& word = axis.values[place[i]];
    const bool speaksForItself =
        axis.key.empty() || (axis.quantity == Quantity::None && word != "true" && word != "false" &&
                             word.find_first_not_of("-0123456789") != std::string::npos);
    parts.push_back((speaksForItself ? "" : printable(axis.label) + " = ") + axis.shown(place[i]));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace overlapse
