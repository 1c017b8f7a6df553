#include "core/scenario/presets.h"

#include <set>

#include <fmt/core.h>

#include "core/base/error.h"

namespace overlapse {

std::vector<Preset> loadPresets(const fs::path& folder) {
  std::error_code error;
  std::set<fs::path> paths;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".toml") paths.insert(entry.path());
  }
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

}  // namespace overlapse
