#include <algorithm>

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/sources.h"
#include "app/cli/terminal.h"
#include "core/base/process/process.h"
#include "core/import/open.h"
#include "core/output/answer_output.h"
#include "core/output/chrome_export.h"
#include "core/output/csv_export.h"
#include "core/output/html/html_report.h"
#include "core/run/probe.h"
#include "core/scenario/cuda_export/cuda_source.h"
#include "core/scenario/settings.h"
#include "core/storage/capture_file.h"

namespace overlapse::cli {
namespace {

void tellNotes(std::span<const Note> notes) {
  for (const Note& note : notes) tell(fmt::format("{}: {}", spell(note.severity), printable(note.text)));
}

void exportTable(const Context& context, const ExportOptions& options) {
  constexpr std::string_view kPoints = "points";
  const bool points = equalIgnoringCase(options.table.value_or(""), kPoints);
  const auto table = options.table ? fromSpelling<CsvTable>(*options.table) : CsvTable::Operations;
  if (!table && !points) {
    std::vector<std::string_view> known(kSpellings<CsvTable>.begin(), kSpellings<CsvTable>.end());
    known.push_back(kPoints);
    throw InputError(unknownWord("table", options.table.value_or(""), known));
  }
  if (points && (options.point || options.range)) {
    throw InputError("--table points is about the whole capture. Leave out --point and --range.");
  }
  const Capture whole = openCapture(options.file, context.watch);
  if (points || options.plot || (whole.isSweep() && !options.table && !options.point && !options.range)) {
    Answer answer = answerOf(whole, context.watch);
    choosePlot(answer, options.plot);
    tellNotes(whole.notes);
    replaceFile(options.output, points ? pointsCsv(whole, answer) : plotsCsv(answer));
    return;
  }
  const Capture capture = pointOf(whole, pointNumbered(whole, options.point));
  const Report report = reportOn(capture, judgedPart(capture, options.range));
  tellNotes(report.notes);
  exportCsv(capture, report, *table, options.output, context.watch);
}

void exportTrace(const Context& context, const ExportOptions& options) {
  const Capture whole = openCapture(options.file, context.watch);
  const Capture capture = pointOf(whole, pointNumbered(whole, options.point));
  const Report report = reportOn(capture, judgedPart(capture, options.range));
  tellNotes(report.notes);
  exportChromeTrace(capture, report, options.output, context.watch);
}

void exportPage(const Context& context, const ExportOptions& options) {
  const auto theme = options.theme ? fromSpelling<Theme>(*options.theme) : Theme::Light;
  if (!theme) throw InputError(unknownWord("theme", options.theme.value_or(""), kSpellings<Theme>));
  const Capture capture = openCapture(options.file, context.watch);
  replaceFile(options.output,
              htmlReport(Stats(capture, options.point, options.range, context.watch), *theme));
}

/// A capture's own text is kept as it is, even if a newer release wrote it.
void exportScenario(const Context& context, const ExportOptions& options) {
  if (!namesFile(options.file) || isScenarioFile(options.file)) {
    if (options.point) {
      throw InputError("--point needs a capture here. Leave it out to write the whole scenario.");
    }
    replaceFile(options.output, toToml(scenarioNamed(context.installation, options.file).file.scenario));
    return;
  }
  const Capture whole = loadCaptureInfo(options.file);
  if (!whole.scenario) throw InputError(fmt::format("{} was not made from a scenario.", options.file));
  replaceFile(options.output, options.point ? *pointOf(whole, pointNumbered(whole, options.point)).scenario
                                            : *whole.scenario);
}

std::optional<Capacity> capacityIfAny(const Context& context, const Scenario& scenario) {
  try {
    return probeMachine(context.installation, scenario.device, context.watch).capacity;
  } catch (const NoGpuError&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // It is meant for a machine with more GPUs.
  }
}

void exportCode(const Context& context, const ExportOptions& options) {
  if (options.point == 0U) throw InputError("There is no point 0. Points count from 1.");
  const ScenarioFile file = scenarioNamed(context.installation, options.file).file;
  replaceFile(options.output,
              cudaSourceOf(file, options.point.value_or(1) - 1, capacityIfAny(context, file.scenario)));
}

}  // namespace

ExitStatus exportPicture(const Context& context, const ExportOptions& options,
                         const std::vector<std::string>& files) {
  if (!fs::exists(context.installation.gui)) {
    throw InputError(
        "Pictures are drawn by overlapse-gui, which is not installed here. Copy the capture to a machine "
        "that has it, or export .html.");
  }
  Command command{context.installation.gui, {"--export=" + options.output}};
  if (options.range) command.arguments.push_back("--range=" + *options.range);
  if (options.point) command.arguments.push_back(fmt::format("--point={}", *options.point));
  if (options.plot) command.arguments.push_back("--plot=" + *options.plot);
  if (options.size) command.arguments.push_back("--size=" + *options.size);
  if (options.theme) command.arguments.push_back("--theme=" + *options.theme);
  command.arguments.emplace_back("--");
  command.arguments.insert(command.arguments.end(), files.begin(), files.end());

  const Ending ending = runProcess(command, tell, context.watch.stop);
  if (ending.kind != Ending::Kind::Exited) {
    throw RunError(fmt::format("overlapse-gui {}.", ending.describe()));
  }
  if (ending.succeeded()) return ExitStatus::Done;
  return ending.code == static_cast<int>(ExitStatus::BadInput) ? ExitStatus::BadInput : ExitStatus::RunFailed;
}

ExitStatus exportFile(const Context& context, const ExportOptions& options) {
  const std::string ending = lowerCase(fs::path(options.output).extension().string());
  const bool table = ending == ".csv";
  const bool picture = ending == ".png" || ending == ".pdf";
  if (!table && !picture &&
      std::ranges::count(spellings(".html", ".json", ".ovl", ".toml", ".cu"), ending) == 0) {
    throw InputError(fmt::format(
        "Cannot tell a format from {}. End it in .csv, .png, .pdf, .html, .json, .ovl, .toml or .cu.",
        options.output));
  }
  const auto onlyIf = [&](bool suits, bool given, std::string_view flag) {
    if (given && !suits) {
      throw InputError(fmt::format("{} has no effect on a {} file. Leave it out.", flag, ending));
    }
  };
  onlyIf(table || picture || ending == ".json" || ending == ".html", options.range.has_value(), "--range");
  onlyIf(table || picture, options.plot.has_value(), "--plot");
  onlyIf(ending != ".ovl", options.point.has_value(), "--point");
  onlyIf(table, options.table.has_value(), "--table");
  onlyIf(picture, options.size.has_value(), "--size");
  onlyIf(picture || ending == ".html", options.theme.has_value(), "--theme");
  if (options.plot && (options.point || options.range || options.table)) {
    throw InputError("--plot is about the whole capture. Leave out --point, --range and --table.");
  }
  requireApart(options.file, options.output);
  requireWritable(options.output);

  if (picture) return exportPicture(context, options, {options.file});
  if (table) {
    exportTable(context, options);
  } else if (ending == ".html") {
    exportPage(context, options);
  } else if (ending == ".json") {
    exportTrace(context, options);
  } else if (ending == ".toml") {
    exportScenario(context, options);
  } else if (ending == ".cu") {
    exportCode(context, options);
  } else {
    saveCapture(openCapture(options.file, context.watch), options.output, context.watch);
  }
  return ExitStatus::Done;
}

}  // namespace overlapse::cli
