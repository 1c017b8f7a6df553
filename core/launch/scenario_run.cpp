#include "core/launch/scenario_run.h"

#include <algorithm>

#include <fmt/chrono.h>
#include <fmt/core.h>

#include "core/base/overloaded.h"
#include "core/launch/messages.h"
#include "core/launch/probe.h"
#include "core/launch/spool.h"
#include "core/launch/spool_protocol.h"

namespace overlapse {
namespace {

void requireNoProblems(const ScenarioFile& file, const std::optional<Capacity>& capacity) {
  const auto problems = checkScenario(file.scenario, capacity);
  if (!problems.empty()) throw InputError(file.source.describe(problems));
}

Machine probeFor(const ScenarioFile& file, const Installation& installation, const Watch& watch) {
  try {
    return probeMachine(installation, file.scenario.device, watch);
  } catch (const InputError& error) {
    throw InputError(file.source.describe(std::array{Problem{"device", error.what()}}));
  }
}

/// Paths are left out, since they tend to hold a user's name.
std::map<std::string, std::string> cudaVariables(const Command& command) {
  auto variables = environmentOf(command);
  std::erase_if(variables, [](const auto& entry) {
    return !entry.first.starts_with("CUDA_") || entry.second.find_first_of("/\\") != std::string::npos;
  });
  return variables;
}

/// The runner processes of one scenario, and the capture that they add up to.
class Series {
public:
  Series(const Scenario& scenario, const Machine& machine, const Installation& installation,
         const Watch& watch)
      : scenario_(&scenario), installation_(&installation), watch_(&watch), traceable_(!machine.cannotTrace) {
    Scenario ofOneProcess = scenario;
    if (scenario.cold) ofOneProcess.repeats = 1;
    const fs::path path = folder_.path() / "scenario.toml";
    replaceFile(path, toToml(ofOneProcess));
    command_ = {installation.runner, {path.string()}, driverVariables(scenario.driver)};

    capture_ = {.title = scenario.title.empty() ? "Untitled scenario" : scenario.title,
                .recordedAt = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                .platform = machine.platform,
                .scenario = toToml(scenario)};
    capture_.platform.variables = cudaVariables(command_);
    std::erase_if(capture_.platform.gpus, [&](const Gpu& gpu) { return gpu.id != scenario.device; });
    noteCompany(machine.otherProcesses);
    if (machine.cannotTrace) {
      note(Severity::Warning, "There is no timeline, only untraced times. " + *machine.cannotTrace);
    }
  }

  /// The traced runs go first, so that a fault or a stop still leaves a timeline.
  Capture run() && {
    const std::uint32_t processes = scenario_->cold ? scenario_->repeats : 1;
    passesInAll_ = (traceable_ ? 2 : 1) * ((processes * scenario_->warmup) + scenario_->repeats);
    for (std::uint32_t i = 0; i < processes && traceable_ && capture_.complete; ++i) runTraced();
    for (std::uint32_t i = 0; i < processes && capture_.complete; ++i) {
      runOne(command_, "Timing without the tracer");
    }
    return std::move(capture_);
  }

  void note(Severity severity, std::string text) {
    Note entry{severity, std::move(text)};
    if (std::ranges::count(capture_.notes, entry) == 0) capture_.notes.push_back(std::move(entry));
  }

private:
  void fail(Severity severity, std::string text) {
    capture_.complete = false;
    note(severity, std::move(text));
  }

  void noteCompany(std::optional<std::uint32_t> otherProcesses) {
    if (otherProcesses.value_or(0) == 0) return;
    note(Severity::Warning,
         "Another process was using this GPU. The GPU takes turns between processes, so times can be longer "
         "and gaps unexplained.");
  }

  void runTraced() {
    const Spool spool;
    runOne(spool.traced(command_, installation_->tracer), "Tracing");
    report("Reading records");
    const auto [trace, complete] = spool.collect();
    if (!trace) {
      if (!capture_.complete) return;
      note(Severity::Warning,
           "There is no timeline, only untraced times: the driver did not load the tracer. `overlapse "
           "doctor` may say why.");
      traceable_ = false;
      return;
    }
    capture_.runs.back().trace = trace;
    if (!complete && capture_.complete) {
      fail(Severity::Failure, "The tracer could not write all its records.");
    }
    if (!trace->eventMarks.info.empty() && capture_.platform.cupti.starts_with("12.")) {
      note(Severity::Info,
           "CUPTI 12 times each event on the GPU, which can make streams wait for each other. The untraced "
           "time is free of that.");
    }
  }

  void runOne(const Command& command, std::string_view activity) {
    Run& run = capture_.runs.emplace_back();
    std::string lastOutput;
    bool finished = false;
    const auto pass = [&] {
      ++passesDone_;
      report(activity);
    };
    const Overloaded onMessage{[&](const message::WarmedUp&) { pass(); },
                               [&](const Repeat& repeat) {
                                 run.repeats.push_back(repeat);
                                 pass();
                               },
                               [&](const message::Finished& end) {
                                 finished = true;
                                 run.results = end.results;
                                 noteCompany(end.otherProcesses);
                               },
                               [&](const message::Failed& failed) { fail(Severity::Failure, failed.reason); },
                               [](const Machine&) {}};
    const auto onLine = [&](std::string_view line) {
      if (const auto message = parseLine(line)) {
        std::visit(onMessage, *message);
      } else if (line.starts_with(kTracerPrefix)) {
        fail(Severity::Failure, "Tracing stopped. " + printable(line.substr(kTracerPrefix.size())));
      } else {
        lastOutput = printable(line);
      }
    };

    report(activity);
    const Ending ending = runProcess(command, onLine, watch_->stop, deadline_);
    if (ending.kind == Ending::Kind::Cancelled) {
      fail(Severity::Warning, "The run was cancelled. This is what it had recorded.");
    } else if (ending.kind == Ending::Kind::TimedOut) {
      fail(Severity::Failure,
           fmt::format("The run was stopped at its time limit of {}. Raise time_limit, or give it less work.",
                       exactDuration(scenario_->timeLimit)));
    } else if (capture_.complete && !(finished && ending.succeeded())) {
      fail(Severity::Failure, fmt::format("The runner {} before it was done.{}{}", ending.describe(),
                                          lastOutput.empty() ? "" : " Its last output was: ", lastOutput));
    }
  }

  void report(std::string_view activity) const {
    watch_->report(static_cast<double>(passesDone_) / passesInAll_, activity);
  }

  const Scenario* scenario_;
  const Installation* installation_;
  const Watch* watch_;
  bool traceable_;
  Deadline deadline_ = std::chrono::steady_clock::now() + scenario_->timeLimit;
  TemporaryFolder folder_;
  Command command_;
  Capture capture_;
  std::uint32_t passesDone_ = 0;
  std::uint32_t passesInAll_ = 1;
};

}  // namespace

Capture runScenario(const ScenarioFile& file, const Installation& installation, const Watch& watch) {
  requireNoProblems(file, std::nullopt);
  watch.report(0, "Looking at the GPU");
  const Machine machine = probeFor(file, installation, watch);
  requireNoProblems(file, machine.capacity);

  const Scenario scenario = shrunkToFit(file.scenario, machine.capacity);
  Series series(scenario, machine, installation, watch);
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
    const auto* used = std::get_if<step::Launch>(&scenario.steps[i].work);
    const auto* asked = std::get_if<step::Launch>(&file.scenario.steps[i].work);
    if (used == nullptr || used->elements == asked->elements) continue;
    series.note(Severity::Info,
                fmt::format("Step {} ran on {} elements instead of {}, to fit the GPU's free memory.", i + 1,
                            exactCount(used->elements.value_or(0)), exactCount(asked->elements.value_or(0))));
  }
  return std::move(series).run();
}

bool succeeded(const Capture& capture) {
  return capture.complete && std::ranges::count(capture.notes, Severity::Failure, &Note::severity) == 0;
}

}  // namespace overlapse
