#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/commands/gate.h"
#include "core/output/comparison_output.h"

namespace overlapse::cli {
namespace {

std::string textOf(const Compared& compared, bool json) {
  if (const auto* board = std::get_if<Scoreboard>(&compared)) {
    return json ? scoreboardJson(*board) : scoreboardText(*board);
  }
  const Comparison& comparison = *std::get<std::shared_ptr<const Comparison>>(compared);
  return json ? comparisonJson(comparison) : comparisonText(comparison);
}

}  // namespace

ExitStatus compare(const Context& context, const ComparisonOptions& options) {
  if (options.failOver && !(*options.failOver >= 0)) {
    throw InputError("--fail-over takes a percentage of 0 or more.");
  }
  const bool picture = options.output && isPicture(comparisonFormatOf(*options.output));
  if (options.output) {
    requireApart(options.a, *options.output);
    requireApart(options.b, *options.output);
    requireWritable(*options.output);
  }
  const Compared compared = (options.asJobs ? compareJobs : comparePaths)(
      {options.a, options.b}, {options.scope, options.point}, context.watch);
  print(textOf(compared, options.json));
  const Gate gate = options.failOver ? gateOn(compared, *options.failOver) : Gate{};
  for (const std::string& reason : gate.reasons) tell(reason);
  if (picture) {
    const ExitStatus drawn =
        exportPicture(context,
                      {.files = {options.a, options.b},
                       .output = *options.output,
                       .scope = options.scope,
                       .point = options.point},
                      options.asJobs && (fs::is_directory(options.a) || fs::is_directory(options.b)));
    if (drawn != ExitStatus::Done) return drawn;
  } else if (options.output) {
    writeComparison(compared, *options.output);
  }
  return gate.status;
}

}  // namespace overlapse::cli
