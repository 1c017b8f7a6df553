#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/scenario/capacity.h"
#include "core/scenario/scenario.h"

namespace overlapse {

/// A key, as --set names it, with its value in two scenarios.
struct Change {
  std::string key;
  std::string from;
  std::string to;

  bool operator==(const Change&) const = default;
};

/// What would run differently. Titles and descriptions are left out.
std::vector<Change> changesBetween(Scenario a, Scenario b);

/// What there is more of in one than in the other, such as "the uploads"; nothing if both do the same work,
/// in whatever order and pieces. They must have no sweep.
std::optional<std::string> differenceInWork(const Scenario& a, const Scenario& b);

/// With all its sizes halved until it can run on that GPU; nothing if sizes are not what keeps it from that.
std::optional<Scenario> smallerToFit(Scenario scenario, const Capacity& capacity);

}  // namespace overlapse
