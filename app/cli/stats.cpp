#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/formats/stats_output.h"
#include "core/import/open.h"

namespace overlapse::cli {

ExitStatus printStats(const Context& context, const StatsOptions& options) {
  const Capture capture = openCapture(options.file, context.watch);
  const Stats stats(capture, options.point, options.range, context.watch);
  print(options.json ? statsJson(stats) : statsText(stats));
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
