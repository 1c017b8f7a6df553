#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/import/open.h"
#include "core/output/findings_output.h"
#include "core/output/stats_output.h"

namespace overlapse::cli {

ExitStatus printStats(const Context& context, const StatsOptions& options) {
  const Capture capture = openCapture(options.file, context.watch);
  const Stats stats(capture, options.point, options.range, context.watch);
  print(options.json ? statsJson(stats) : statsText(stats));
  return ExitStatus::Done;
}

ExitStatus printFindings(const Context& context, const StatsOptions& options) {
  const Capture whole = openCapture(options.file, context.watch);
  const Capture capture = pointOf(whole, pointNumbered(whole, options.point));
  auto part = judgedPart(capture, options.range);
  if (!part) {
    throw InputError(
        fmt::format("{} was timed without the tracer, so it has no records to explain.", options.file));
  }
  const Explanation explanation =
      explainPart(std::make_shared<const Part>(std::move(*part)), capture.platform, context.watch);
  if (options.json) {
    Json json = toJson(explanation);
    json.update({{"title", capture.title}, {"complete", capture.complete}, {"notes", toJson(capture.notes)}});
    print(toText(json, 2) + "\n");
  } else {
    print(headingText(capture, capture.notes) + "\n" + findingsText(explanation));
  }
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
