#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/formats/capture_file.h"
#include "core/formats/csv_export.h"
#include "core/launch/process.h"
#include "core/scenario/settings.h"

namespace overlapse::cli {
namespace {

ExitStatus exportPicture(const Context& context, const ExportOptions& options) {
  if (!fs::exists(context.installation.gui)) {
    throw InputError(
        "Pictures are drawn by overlapse-gui, which is not installed here. Copy the capture to a machine "
        "that has it, or export .csv.");
  }
  Command command{context.installation.gui, {"--export=" + options.output}};
  if (options.range) command.arguments.push_back("--range=" + *options.range);
  if (options.size) command.arguments.push_back("--size=" + *options.size);
  if (options.theme) command.arguments.push_back("--theme=" + *options.theme);
  command.arguments.insert(command.arguments.end(), {"--", options.file});

  const Ending ending = runProcess(command, tell, context.watch.stop);
  if (ending.kind != Ending::Kind::Exited) {
    throw RunError(fmt::format("overlapse-gui {}.", ending.describe()));
  }
  if (ending.succeeded()) return ExitStatus::Done;
  return ending.code == static_cast<int>(ExitStatus::BadInput) ? ExitStatus::BadInput : ExitStatus::RunFailed;
}

void exportTable(const Context& context, const ExportOptions& options) {
  const auto table = options.table ? fromSpelling<CsvTable>(*options.table) : CsvTable::Operations;
  if (!table) throw InputError(unknownWord("table", options.table.value_or(""), kSpellings<CsvTable>));
  const Capture capture = loadCapture(options.file, context.watch);
  const Report report = reportOn(capture, judgedPart(capture, options.range));
  for (const Note& note : report.notes) {
    tell(fmt::format("{}: {}", spell(note.severity), printable(note.text)));
  }
  exportCsv(capture, report, *table, options.output, context.watch);
}

void exportScenario(const ExportOptions& options) {
  const Capture capture = loadCaptureInfo(options.file);
  if (!capture.scenario) throw InputError(fmt::format("{} was not made from a scenario.", options.file));
  replaceFile(options.output, *capture.scenario);
}

}  // namespace

ExitStatus exportFile(const Context& context, const ExportOptions& options) {
  const std::string ending = lowerCase(fs::path(options.output).extension().string());
  const bool table = ending == ".csv";
  const bool picture = ending == ".png" || ending == ".pdf";
  if (!table && !picture && ending != ".ovl" && ending != ".toml") {
    throw InputError(fmt::format("Cannot tell a format from {}. End it in .csv, .png, .pdf, .ovl or .toml.",
                                 options.output));
  }
  const auto onlyIf = [&](bool suits, const std::optional<std::string>& value, std::string_view flag) {
    if (value && !suits) {
      throw InputError(fmt::format("{} has no effect on a {} file. Leave it out.", flag, ending));
    }
  };
  onlyIf(table || picture, options.range, "--range");
  onlyIf(table, options.table, "--table");
  onlyIf(picture, options.size, "--size");
  onlyIf(picture, options.theme, "--theme");
  requireApart(options.file, options.output);
  requireWritable(options.output);

  if (picture) return exportPicture(context, options);
  if (table) {
    exportTable(context, options);
  } else if (ending == ".toml") {
    exportScenario(options);
  } else {
    saveCapture(loadCapture(options.file, context.watch), options.output, context.watch);
  }
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
