#pragma once

#include <vector>

#include "core/scenario/scenario.h"

namespace overlapse {

/// What a graph or a timed start-up cannot be combined with. The scenario must be concrete().
std::vector<Problem> checkModes(const Scenario& scenario);

}  // namespace overlapse
