#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/formats/capture_file.h"
#include "core/formats/stats_output.h"
#include "core/launch/scenario_run.h"
#include "core/scenario/presets.h"
#include "core/scenario/settings.h"

namespace overlapse::cli {
namespace {

struct Job {
  std::string name;
  ScenarioFile file;
};

Job jobFromFile(const fs::path& path) {
  if (isScenarioFile(path)) return {path.stem().string(), loadScenario(path)};
  const Capture capture = loadCaptureInfo(path);
  if (!capture.scenario) {
    throw InputError(
        fmt::format("{} was not made from a scenario, so it cannot be run again.", path.string()));
  }
  ScenarioFile file = parseScenario(*capture.scenario, path.string());
  file.source.lines.clear();
  return {path.stem().string(), std::move(file)};
}

std::vector<Job> jobsFromFolder(const fs::path& folder) {
  std::vector<Job> jobs;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (path.extension() != ".ovl" && path.extension() != ".toml") continue;
    Job job = jobFromFile(path);
    if (std::ranges::count(jobs, job.name, &Job::name) > 0) {
      throw InputError(fmt::format(
          "{0} has both {1}.ovl and {1}.toml, whose captures would get the same name. Move one away.",
          folder.string(), job.name));
    }
    jobs.push_back(std::move(job));
  }
  if (jobs.empty()) throw InputError(fmt::format("{} holds no .ovl or .toml file to run.", folder.string()));
  return jobs;
}

std::vector<Job> presetJobs(const Context& context) {
  std::vector<Job> jobs;
  for (auto& [name, file] : loadPresets(context.installation.presets)) {
    jobs.push_back({name, std::move(file)});
  }
  return jobs;
}

Job singleJob(const Context& context, const std::string& source) {
  if (source.empty()) {
    throw InputError(
        "Name a preset or a scenario file, or give --all. `overlapse presets` lists the presets.");
  }
  if (fs::exists(source) || fs::path(source).has_extension() || fs::path(source).has_parent_path()) {
    return jobFromFile(source);
  }
  const auto presets = presetJobs(context);
  if (const auto preset = std::ranges::find(presets, source, &Job::name); preset != presets.end()) {
    return *preset;
  }
  std::vector<std::string_view> names;
  std::ranges::transform(presets, std::back_inserter(names),
                         [](const Job& job) -> std::string_view { return job.name; });
  throw InputError(unknownWord("preset", source, names));
}

void applyOptions(const RunOptions& options, ScenarioFile& file) {
  auto settings = options.settings;
  if (options.device) settings.push_back(fmt::format("device={}", *options.device));
  for (const std::string_view setting : settings) {
    const auto equals = setting.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(fmt::format("--set {}: write KEY=VALUE, such as streams.count=4.", setting));
    }
    try {
      applySetting(file.scenario, trimmed(setting.substr(0, equals)), setting.substr(equals + 1));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, with {}: {}", file.source.name, printable(setting), error.what()));
    }
    file.source.lines.clear();  // A problem may now come from here, and not from the line.
  }
}

fs::path unusedName(const std::string& name) {
  fs::path path = name + ".ovl";
  for (int i = 2; fs::exists(path); ++i) path = fmt::format("{}-{}.ovl", name, i);
  return path;
}

ExitStatus runOne(const Context& context, const Job& job, const fs::path& output, bool json) {
  requireWritable(output);
  const Capture capture = runScenario(job.file, context.installation, context.watch);
  const Report report = reportOn(capture, judgedPart(capture));
  // The figures come first, so that they survive a disk that has filled up since.
  print(json ? statsJson(capture, report) : statsText(capture, report) + "\n");
  saveCapture(capture, output);
  tell(fmt::format("Saved {}", output.string()));
  return succeeded(capture) ? ExitStatus::Done : ExitStatus::RunFailed;
}

/// A scenario that does not suit this machine is reported, and the others still run.
ExitStatus runMany(const Context& context, const RunOptions& options) {
  if (!options.output) throw InputError("Several scenarios need a folder for their captures: add -o FOLDER.");
  if (options.json) {
    throw InputError("--json is for one scenario. Use `overlapse stats --json` on each capture.");
  }
  const fs::path folder = *options.output;
  std::error_code error;
  requireApart(options.source, folder);
  auto jobs = options.all ? presetJobs(context) : jobsFromFolder(options.source);
  for (Job& job : jobs) applyOptions(options, job.file);
  fs::create_directories(folder, error);
  if (error) {
    throw InputError(fmt::format("Cannot make the folder {}: {}.", folder.string(), error.message()));
  }

  ExitStatus worst = ExitStatus::Done;
  for (const Job& job : jobs) {
    context.watch.throwIfStopped();
    try {
      worst = std::max(worst, runOne(context, job, folder / (job.name + ".ovl"), false));
    } catch (const InputError& refusal) {
      tell(refusal.what());
      worst = std::max(worst, ExitStatus::BadInput);
    }
  }
  return worst;
}

}  // namespace

ExitStatus run(const Context& context, const RunOptions& options) {
  std::error_code error;
  if (options.all || fs::is_directory(options.source, error)) return runMany(context, options);
  Job job = singleJob(context, options.source);
  applyOptions(options, job.file);
  if (options.output) requireApart(options.source, *options.output);
  if (options.output && lowerCase(fs::path(*options.output).extension().string()) != ".ovl") {
    throw InputError(
        fmt::format("-o {}: a capture's name ends in .ovl. `overlapse export` turns it into other formats.",
                    *options.output));
  }
  return runOne(context, job, options.output ? fs::path(*options.output) : unusedName(job.name),
                options.json);
}

}  // namespace overlapse::cli
