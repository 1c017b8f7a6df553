#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/process/process.h"
#include "core/commands/exporting.h"

namespace overlapse::cli {

ExitStatus exportPicture(const Context& context, const ExportOptions& options, bool asJob) {
  if (!fs::exists(context.installation.gui)) {
    throw InputError(
        "Pictures are drawn by overlapse-gui, which is not installed here. Copy the capture to a machine "
        "that has it, or export .html.");
  }
  Command command{context.installation.gui, {"--export=" + options.output}};
  if (options.selection.range) command.arguments.push_back("--range=" + *options.selection.range);
  if (options.selection.steps) command.arguments.emplace_back("--steps");
  if (options.selection.loop) command.arguments.push_back("--loop=" + *options.selection.loop);
  if (options.selection.work) command.arguments.emplace_back("--work");
  if (options.selection.whole) command.arguments.emplace_back("--whole");
  if (options.selection.from) {
    command.arguments.push_back(fmt::format("--from={}ns", options.selection.from->count()));
  }
  if (options.selection.to) {
    command.arguments.push_back(fmt::format("--to={}ns", options.selection.to->count()));
  }
  if (asJob) command.arguments.emplace_back("--job");
  if (options.selection.point) {
    command.arguments.push_back(fmt::format("--point={}", *options.selection.point));
  }
  if (options.plot) command.arguments.push_back("--plot=" + *options.plot);
  if (options.size) command.arguments.push_back("--size=" + *options.size);
  if (options.theme) command.arguments.push_back("--theme=" + *options.theme);
  command.arguments.emplace_back("--");
  for (const fs::path& file : options.files) command.arguments.push_back(file.string());

  const Ending ending = runProcess(command, tell, context.watch.stop);
  if (ending.kind != Ending::Kind::Exited) {
    throw RunError(fmt::format("overlapse-gui {}.", ending.describe()));
  }
  if (ending.succeeded()) return ExitStatus::Done;
  return ending.code == static_cast<int>(ExitStatus::BadInput) ? ExitStatus::BadInput : ExitStatus::RunFailed;
}

ExitStatus exportAs(const Context& context, ExportOptions options) {
  std::optional<TemporaryFolder> folder;
  if (options.output == "-") options.output = (folder.emplace().path() / "table.csv").string();
  if (isPicture(checkExport(options))) return exportPicture(context, options, options.files.size() > 1);
  for (const Note& note : exportFile(options, context.installation, context.watch)) {
    tell(fmt::format("{}: {}", spell(note.severity), printable(note.text)));
  }
  if (folder) printFile(options.output);
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
