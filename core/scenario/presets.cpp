#include "core/scenario/presets.h"

#include <set>

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/scenario/toml_files.h"

namespace overlapse {

std::vector<Preset> loadPresets(const fs::path& folder) {
  std::error_code error;
  const auto paths = tomlFilesIn(folder, error);
  if (error) {
    throw InputError(fmt::format("Cannot read the presets in {}: {}. Keep share/ beside bin/.",
                                 folder.string(), error.message()));
  }
  std::vector<Preset> presets;
  for (const fs::path& path : paths) {
    std::string name = path.stem().string();
    name.erase(0, name.find_first_not_of("0123456789-"));
    presets.push_back({name, loadScenario(path)});
    presets.back().file.source = {.name = name};
  }
  return presets;
}

OwnScenarios loadOwnScenarios(const fs::path& folder) {
  OwnScenarios own;
  std::error_code error;
  for (const fs::path& path : tomlFilesIn(folder, error)) {
    try {
      ScenarioFile file = loadScenario(path);
      own.presets.push_back({path.stem().string(), std::move(file)});
    } catch (const InputError& refusal) {
      own.errors.emplace_back(refusal.what());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    own.errors.push_back(fmt::format("Cannot read {}: {}.", folder.string(), error.message()));
  }
  return own;
}

}  // namespace overlapse
