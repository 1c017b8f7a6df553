#include "core/scenario/presets.h"

#include <utility>

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/formats/json.h"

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
    if (std::exchange(heading, group) != group)
      text += fmt::format("{}{}\n", text.empty() ? "" : "\n", group);
    text += fmt::format("  {:<21} {}\n", printable(preset.name), printable(scenario.title));
  };
  for (const Preset& preset : loadPresets(context.installation.presets)) add(preset, false);
  const OwnScenarios own = loadOwnScenarios(context.installation.ownScenarios);
  for (const Preset& preset : own.presets) add(preset, true);
  print(json ? toText(list, 2) + "\n" : text);
  for (const std::string& complaint : own.complaints) tell(complaint);
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
