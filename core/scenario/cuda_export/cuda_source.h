#pragma once

#include <optional>
#include <string>

#include "core/scenario/capacity.h"
#include "core/scenario/scenario_file.h"

namespace overlapse {

/// One point of a scenario, counted from 0, as a standalone program that makes the runner's calls in the
/// runner's order and prints the times of its repeats. Throws InputError if the scenario or that point could
/// not run. With `capacity` it has the sizes that a run on that GPU would have.
std::string cudaSourceOf(const ScenarioFile& file, std::size_t point = 0,
                         const std::optional<Capacity>& capacity = {});

}  // namespace overlapse
