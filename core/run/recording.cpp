#include "core/run/recording.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/system.h"
#include "core/base/units.h"
#include "core/run/capture_context.h"
#include "core/run/probe.h"
#include "core/run/spool.h"
#include "core/symbols/resolving.h"
#include "core/trace/cupti_release.h"
#include "core/trace/gpu_identity.h"

namespace overlapse {
namespace {

/// Arguments can hold paths and secrets, so only a script's name is kept of them.
std::string titleOf(const Command& command) {
  std::string title = command.program.filename().string();
  const fs::path first = command.arguments.empty() ? "" : command.arguments.front();
  return first.extension() == ".py" ? title + " " + first.filename().string() : title;
}

void requireRecordable(const Command& command) {
  if (command.program.empty()) throw InputError("Name the program to record.");
  if (!command.folder.empty() && !fs::is_directory(command.folder)) {
    throw InputError(fmt::format("There is no folder {} to run the program in.", command.folder.string()));
  }
  if (!environmentOf(command)[kInjectionVariable].empty()) {
    throw InputError(
        fmt::format("{} is set, so another profiler holds CUPTI, which serves one at a time. Run Overlapse "
                    "outside it, or unset the variable.",
                    kInjectionVariable));
  }
}

std::string whyEmpty(const RecordRequest& request, const Spool::Contents& contents, const Ending& ending) {
  if (!contents.errors.empty()) {
    return fmt::format("Nothing was recorded. {}", fmt::join(contents.errors, " "));
  }
  if (!contents.records) {
    return fmt::format("Nothing was recorded: the program {} and never used CUDA.", ending.describe());
  }
  if (request.followsProfilerCalls) {
    return "Nothing was recorded: the program did not use the GPU between cudaProfilerStart and "
           "cudaProfilerStop.";
  }
  if (request.fromRange) {
    return fmt::format(
        "Nothing was recorded: the program did not get to NVTX range {} of those named “{}”, or did not use "
        "the GPU from there on.",
        request.fromRange->nth, printable(request.fromRange->name));
  }
  if (request.delay > Nanos{} || request.duration) {
    return "Nothing was recorded: the program did not use the GPU between the delay and the end of the "
           "duration.";
  }
  return fmt::format(
      "Nothing was recorded: the program {} before any of its work on the GPU was delivered, or it did none.",
      ending.describe());
}

void noteEnd(const Spool::Contents& contents, const Ending& ending, Capture& capture) {
  capture.complete = contents.complete && contents.errors.empty();
  for (const std::string& error : contents.errors) {
    capture.notes.push_back({Severity::Failure, "Tracing stopped. " + error});
  }
  if (!ending.succeeded()) {
    capture.notes.push_back({ending.kind == Ending::Kind::Cancelled ? Severity::Warning : Severity::Failure,
                             fmt::format("The program {}.", ending.describe())});
  }
  if (!contents.complete && contents.errors.empty()) {
    capture.notes.push_back({Severity::Warning,
                             "A process did not end through exit(), or is still running, so up to about its "
                             "last second is missing."});
  }
}

void tellTracer(const RecordRequest& request, Command& command) {
  const Nanos from = std::chrono::steady_clock::now().time_since_epoch() + request.delay;
  command.variables[kWindowVariable] = fmt::format(
      "{},{}", from.count(), (request.duration ? from + *request.duration : Nanos::max()).count());
  if (request.followsProfilerCalls) command.variables[kTriggerVariable] = kProfilerTrigger;
  if (const auto& range = request.fromRange) {
    command.variables[kTriggerVariable] =
        fmt::format("{},{},{}", range->nth, range->count.value_or(0), range->name);
  }
  command.variables[kDetailVariable] = spell(request.detail);
  if (!request.allCalls) command.variables[kFewerCallsVariable] = "1";
}

Workplace workplaceOf(const Command& command) {
  const fs::path home = variable(kOnWindows ? "USERPROFILE" : "HOME");
  return {fs::canonical(command.folder.empty() ? "." : command.folder).generic_string(),
          home.filename().string()};
}

/// Each process has its own ordinals, which need not be those of the `probed` GPUs.
std::vector<GpuSeen> gpusSeen(const Records& records, std::span<const Gpu> probed) {
  constexpr std::uint32_t kNoProcess = 0;
  std::vector<GpuSeen> seen;
  for (const Gpu& gpu : probed) {
    seen.push_back({kNoProcess, gpu, gpu.uuid ? gpu.uuid->text() : std::to_string(gpu.id)});
  }
  for (const auto& [id, process] : records.processes) {
    for (const auto& [ordinal, uuid] : process.gpus) {
      const auto known = std::ranges::find(probed, std::optional(uuid), &Gpu::uuid);
      Gpu gpu = known == probed.end() ? Gpu{.uuid = uuid} : *known;
      gpu.id = ordinal;
      seen.push_back({id, std::move(gpu), uuid.text()});
    }
  }
  return seen;
}

/// Empty unless all processes had the same.
std::string cuptiOf(const Records& records) {
  std::set<int> releases;
  for (const auto& [id, process] : records.processes) {
    if (process.cuptiVersion) releases.insert(releaseOfCupti(*process.cuptiVersion));
  }
  return releases.size() == 1 ? cudaReleaseName(*releases.begin()) : "";
}

}  // namespace

Nanos parseSeconds(std::string_view name, std::string_view text) {
  const bool bare = trimmed(text).find_first_not_of("0123456789.,-") == std::string_view::npos;
  try {
    return parseDuration(fmt::format("{}{}", text, bare ? " s" : ""));
  } catch (const InputError& error) {
    throw InputError(fmt::format(R"({} is "{}", but {}.)", name, printable(text), error.what()));
  }
}

Recording recordProgram(const RecordRequest& request, const Installation& installation,
                        const std::function<Ending(const Command&)>& run, const Watch& watch) {
  requireRecordable(request.command);
  watch.report(0, "Looking at the GPUs");
  const Machine machine = listGpus(installation, request.command.variables, watch);
  if (machine.cannotTrace) throw NoGpuError(*machine.cannotTrace);
  Capture capture{.title = titleOf(request.command), .recordedAt = timeNow(), .platform = machine.platform};
  capture.platform.variables = cudaVariablesOf(request.command);
  capture.platform.toolkit.clear();  // The program brings its own.

  const Spool spool;
  Command command = spool.traced(request.command, installation.tracer);
  const symbols::Resolving resolving{workplaceOf(command), request.storesSources};
  tellTracer(request, command);
  watch.report(-1, "Recording");
  Recording recording{run(command)};

  watch.report(-1, "Reading records");
  Spool::Contents contents = spool.collect();
  if (!contents.records ||
      (contents.records->operations.size() == 0 && contents.records->calls.size() == 0)) {
    recording.reason = whyEmpty(request, contents, recording.ending);
    return recording;
  }
  noteEnd(contents, recording.ending, capture);
  watch.report(-1, "Naming the frames of stacks");
  std::ranges::move(symbols::resolveStacks(*contents.records, resolving),
                    std::inserter(contents.notes, contents.notes.end()));
  for (const std::string& note : contents.notes) capture.notes.push_back({Severity::Info, note});
  capture.platform.cupti = cuptiOf(*contents.records);
  capture.platform.gpus = identifyGpus(*contents.records, gpusSeen(*contents.records, machine.platform.gpus));
  const auto trace = indexRecords(std::move(*contents.records));
  std::ranges::copy(notesOnCupti(*trace), std::back_inserter(capture.notes));
  capture.runs.push_back({trace});
  recording.capture = std::move(capture);
  return recording;
}

}  // namespace overlapse
