#pragma once

#include <string>
#include <vector>

#include "core/launch/installation.h"
#include "core/scenario/presets.h"

// Where the command line's scenarios come from. All throw InputError.
namespace overlapse::cli {

/// Whether the argument is meant as a file, and not as a preset's name.
bool namesFile(const std::string& source);

/// A preset, one of the user's own scenarios, a scenario file, or the scenario in a capture.
Preset scenarioNamed(const Installation& installation, const std::string& source);

/// Those of a folder's scenario files and captures.
std::vector<Preset> scenariosIn(const fs::path& folder);

}  // namespace overlapse::cli
