#include <thread>

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/signals.h"
#include "core/base/system.h"
#include "core/commands/sources.h"
#include "core/output/findings_output.h"
#include "core/output/stats_output.h"
#include "core/run/recording.h"
#include "core/storage/capture_file.h"

namespace overlapse::cli {
namespace {

RecordRequest requestOf(const RecordOptions& options) {
  RecordRequest request{
      .command = {options.command.front(), {options.command.begin() + 1, options.command.end()}},
      .followsProfilerCalls = options.followsProfilerCalls,
      .allCalls = options.allCalls,
      .storesSources = options.storesSources};
  if (options.delay) request.delay = parseSeconds("--delay", *options.delay);
  if (options.duration) request.duration = parseSeconds("--duration", *options.duration);
  if (options.keep) request.keep = parseSeconds("--keep", *options.keep);
  if (request.keep == Nanos{}) throw InputError("--keep takes a time of more than 0.");
  request.output =
      recordingPath(options.output, request.command.program.stem().string(), processAsLaunched());
  if (options.fromRange) request.fromRange = {*options.fromRange, options.nth, options.count};
  if (options.noStacks) request.detail = Detail::Calls;
  if (options.light) request.detail = Detail::GpuOnly;
  return request;
}

/// Of a larger capture it takes a stretch, which is explained in about a second.
std::string summaryOf(const fs::path& saved) {
  constexpr std::uint64_t kMostRecords = 1'000'000;
  const Capture capture = loadCapture(
      saved, {}, recordsInCapture(saved) > kMostRecords ? Holding{.records = kMostRecords / 2} : Holding{});
  const Stats stats(capture, std::nullopt, {});
  const Explanation explanation = explainPart(stats.leading().part, capture.platform);
  return shortStatsText(stats,
                        shortFindingsText(explanation, stats.steady ? stats.steps->spread.count : 1, "."));
}

/// Whatever goes wrong here, the recording goes on.
void saveSnapshot(const RecordRequest& request, const Command& traced) {
  try {
    // What happened just now has yet to reach the spools.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    const fs::path output = capturePath({}, (request.output.parent_path() / request.output.stem()).string());
    saveSoFar(request, traced, output);
    tell(fmt::format("Saved {}", output.string()));
  } catch (const std::exception& error) {
    tell(messageOf(error));
  }
}

Ending runAndThenAllowCancel(const RecordRequest& request, const Command& command,
                             const std::stop_source& cancel) {
  std::function<void()> onRequest;
  if (request.keep && !kOnWindows) {
    tell(fmt::format("Keeping the last {}. `kill -USR1 {}` saves them, and the program goes on.",
                     formatDuration(*request.keep), processId()));
    onRequest = [&] { saveSnapshot(request, command); };
  }
  try {
    const Ending ending = runAttached(command, onRequest);
    stopOnLaterCtrlC(cancel);
    return ending;
  } catch (const RunError& error) {
    throw InputError(error.what());
  }
}

// Every rank of a job ends here, and one summary is enough.
void tellSaved(const fs::path& output, const Process& launched) {
  try {
    if (launched.worldSize <= 1U || launched.rank == 0U) {
      tell("\n" + summaryOf(output));
      tell(launched.worldSize > 1U
               ? "That is rank 0 alone. `overlapse explain --job FILE...` joins the ranks."
               : "`overlapse explain` has all findings, and `overlapse stats` all figures.");
    }
  } catch (const std::exception& error) {
    tell(messageOf(error));
  }
  tell(fmt::format("Saved {}", output.string()));
}

}  // namespace

// Standard output is the program's, so all of ours goes to standard error.
int record(const Installation& installation, const RecordOptions& options) {
  constexpr int kStatusOfSignals = 128;
  const RecordRequest request = requestOf(options);
  requireWritable(request.output);
  const std::stop_source cancel;
  const auto [ending, outcome, capture, reason] = recordProgram(
      request, installation,
      [&](const Command& command) { return runAndThenAllowCancel(request, command, cancel); },
      watchTerminal(cancel.get_token()));
  const int status = ending.kind == Ending::Kind::Killed ? kStatusOfSignals + ending.code : ending.code;
  outcome == Recording::Outcome::Done ? tellSaved(request.output, processAsLaunched()) : tell(reason);
  return status == 0 && outcome == Recording::Outcome::NotSaved ? static_cast<int>(ExitStatus::RunFailed)
                                                                : status;
}

}  // namespace overlapse::cli
