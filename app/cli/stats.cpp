#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/formats/capture_file.h"
#include "core/formats/stats_output.h"

namespace overlapse::cli {

ExitStatus printStats(const Context& context, const StatsOptions& options) {
  const Capture capture = loadCapture(options.file, context.watch);
  const Report report = reportOn(capture, judgedPart(capture, options.range));
  print(options.json ? statsJson(capture, report) : statsText(capture, report));
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
