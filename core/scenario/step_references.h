#pragma once

#include <string_view>
#include <vector>

#include "core/scenario/scenario.h"

// Sweeps and variants name steps by number, by kind or with *.
namespace overlapse {

/// Whether two paths, as for --set, have a field in common: "steps.2.size" and "steps.copy.size" can.
bool keysMeet(const Scenario& scenario, std::string_view a, std::string_view b);

/// After steps were added, moved or removed, gives those that sweeps and variants name their new numbers.
/// What was about a removed step goes with it.
void followSteps(const std::vector<Step>& before, Scenario& scenario);

}  // namespace overlapse
