#include "core/scenario/presets.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/storage/json.h"

namespace overlapse::cli {

ExitStatus listPresets(const Context& context, bool json) {
  Json list = Json::array();
  std::string text;
  std::string heading;
  const auto add = [&](const Preset& preset, bool own) {
    const Scenario& scenario = preset.file.scenario;
    list.push_back({{"name", preset.name},
                    {"title", scenario.title},
                    {"group", scenario.group},
                    {"description", scenario.description},
                    {"own", own}});
    const std::string group =
        own ? fmt::format("{}, in {}", kOwnGroup, context.installation.ownScenarios.string())
            : scenario.group;
    if (std::exchange(heading, group) != group) {
      text += fmt::format("{}{}\n", text.empty() ? "" : "\n", group);
    }
    text += fmt::format("  {:<21} {}\n", printable(preset.name), printable(scenario.title));
  };
  const auto builtIn = loadPresets(context.installation.presets);
  for (const Preset& preset : builtIn) add(preset, false);
  OwnScenarios own = loadOwnScenarios(context.installation.ownScenarios);
  for (Preset& preset : own.presets) {
    // A built-in name always means the same, so this one is listed by what does run it.
    if (std::ranges::count(builtIn, preset.name, &Preset::name) > 0) preset.name = preset.file.source.name;
    add(preset, true);
  }
  print(json ? toText(list, 2) + "\n" : text);
  for (const std::string& error : own.errors) tell(error);
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
