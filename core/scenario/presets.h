#pragma once

#include <string>
#include <vector>

#include "core/scenario/scenario_file.h"

namespace overlapse {

/// What a user's own scenarios are listed under.
inline constexpr const char* kOwnGroup = "My scenarios";

struct Preset {
  std::string name;
  ScenarioFile file;
};

/// The TOML files of a folder, in the order of their file names. A leading number, as in
/// "10-small-grids.toml", sets that order and is no part of the name.
std::vector<Preset> loadPresets(const fs::path& folder);

/// The scenarios that a user keeps in a folder, which need not exist. Each is named as its file is.
struct OwnScenarios {
  std::vector<Preset> presets;
  /// What is wrong with each file that cannot be read. One of those must not hide the others.
  std::vector<std::string> errors;
};

OwnScenarios loadOwnScenarios(const fs::path& folder);

}  // namespace overlapse
