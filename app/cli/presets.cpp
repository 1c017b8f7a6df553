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
  std::string group;
  for (const auto& [name, file] : loadPresets(context.installation.presets)) {
    const Scenario& scenario = file.scenario;
    list.push_back({{"name", name},
                    {"title", scenario.title},
                    {"group", scenario.group},
                    {"description", scenario.description}});
    if (std::exchange(group, scenario.group) != scenario.group) {
      text += fmt::format("{}{}\n", text.empty() ? "" : "\n", group);
    }
    text += fmt::format("  {:<22}{}\n", name, scenario.title);
  }
  print(json ? toText(list, 2) + "\n" : text);
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
