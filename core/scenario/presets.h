#pragma once

#include <string>
#include <vector>

#include "core/scenario/scenario_file.h"

namespace overlapse {

struct Preset {
  std::string name;
  ScenarioFile file;
};

/// The TOML files of a folder, in the order of their file names. A leading number, as in
/// "10-small-grids.toml", sets that order and is no part of the name.
std::vector<Preset> loadPresets(const fs::path& folder);

}  // namespace overlapse
