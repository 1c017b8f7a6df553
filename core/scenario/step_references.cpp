#include "core/scenario/step_references.h"

#include <optional>

#include "core/scenario/step_fields.h"

namespace overlapse {
namespace {

using Places = std::vector<std::optional<std::size_t>>;

/// A step is where it was, or else where an equal one is, or else was changed where it stood.
Places newPlaces(const std::vector<Step>& before, const std::vector<Step>& after) {
  Places places(before.size());
  std::vector<bool> taken(after.size());
  const auto matchWhere = [&](const auto& fits) {
    for (std::size_t from = 0; from < before.size(); ++from) {
      for (std::size_t to = 0; to < after.size() && !places[from]; ++to) {
        if (taken[to] || !fits(from, to)) continue;
        places[from] = to;
        taken[to] = true;
      }
    }
  };
  const bool sameCount = before.size() == after.size();
  matchWhere(
      [&](std::size_t from, std::size_t to) { return sameCount && from == to && before[from] == after[to]; });
  matchWhere([&](std::size_t from, std::size_t to) { return before[from] == after[to]; });
  matchWhere([&](std::size_t from, std::size_t to) { return from == to; });
  return places;
}

/// Returns false if its step is gone.
bool renumber(std::string& path, const Places& places) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::string prefix = stepField(i) + ".";
    if (!path.starts_with(prefix)) continue;
    if (places[i]) path.replace(0, prefix.size(), stepField(*places[i]) + ".");
    return places[i].has_value();
  }
  return true;
}

}  // namespace

bool keysMeet(const Scenario& scenario, std::string_view a, std::string_view b) {
  const auto first = split(a, '.');
  const auto second = split(b, '.');
  if (first.size() != 3 || second.size() != 3 || first[2] != second[2]) return !a.empty() && a == b;
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
    if (picksStep(first[1], i, scenario.steps[i]) && picksStep(second[1], i, scenario.steps[i])) return true;
  }
  return false;
}

void followSteps(const std::vector<Step>& before, Scenario& scenario) {
  const Places places = newPlaces(before, scenario.steps);
  for (Scenario::Sweep& sweep : scenario.sweeps) {
    if (!renumber(sweep.key, places)) sweep = {};
  }
  for (Scenario::Variant& variant : scenario.variants) {
    std::vector<std::string> kept;
    for (std::string& setting : variant.settings) {
      if (renumber(setting, places)) kept.push_back(std::move(setting));
    }
    variant.settings = std::move(kept);
  }
}

}  // namespace overlapse
