#include "core/commands/exporting.h"

#include <fmt/core.h>

#include "core/commands/sources.h"
#include "core/import/open.h"
#include "core/run/probe.h"
#include "core/scenario/cuda_export/cuda_source.h"
#include "core/scenario/schedule.h"
#include "core/storage/capture_file.h"

namespace overlapse {
namespace {

/// A capture's own text is kept as it is, even if a newer release wrote it.
std::string scenarioText(const ExportOptions& options, const Installation& installation) {
  if (!namesFile(options.file) || isScenarioFile(options.file)) {
    if (options.point) {
      throw InputError("--point needs a capture here. Leave it out to write the whole scenario.");
    }
    const ScenarioFile file = scenarioNamed(installation, options.file).file;
    const auto problems = scheduleOf(file.scenario, std::nullopt).problems;
    if (!problems.empty()) throw InputError(file.source.describe(problems));
    return toToml(file.scenario);
  }
  const Capture whole = loadCaptureInfo(options.file);
  if (!whole.scenario) throw InputError(fmt::format("{} was not made from a scenario.", options.file));
  return options.point ? *pointOf(whole, pointNumbered(whole, options.point)).scenario : *whole.scenario;
}

std::optional<Capacity> capacityIfAny(const Scenario& scenario, const Installation& installation,
                                      const Watch& watch) {
  try {
    return probeMachine(installation, scenario.device, watch).capacity;
  } catch (const NoGpuError&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // It is meant for a machine with more GPUs.
  }
}

std::string codeText(const ExportOptions& options, const Installation& installation, const Watch& watch) {
  if (options.point == 0U) throw InputError("There is no point 0. Points count from 1.");
  const ScenarioFile file = scenarioNamed(installation, options.file).file;
  return cudaSourceOf(file, options.point.value_or(1) - 1, capacityIfAny(file.scenario, installation, watch));
}

}  // namespace

std::vector<Note> exportFile(const ExportOptions& options, const Installation& installation,
                             const Watch& watch) {
  const FileFormat format = checkExport(options);
  if (format == FileFormat::Scenario) {
    replaceFile(options.output, scenarioText(options, installation));
  } else if (format == FileFormat::Code) {
    replaceFile(options.output, codeText(options, installation, watch));
  } else if (format == FileFormat::Capture) {
    saveCapture(openCapture(options.file, watch), options.output, watch);
  } else {
    const auto [request, source] = resolveExport(options, watch);
    writeExport(request, source, watch);
    if (format != FileFormat::Html) return source.report ? source.report->notes : source.whole->notes;
  }
  return {};
}

}  // namespace overlapse
