#include <future>

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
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
  if (options.fromRange) request.fromRange = {*options.fromRange, options.nth, options.count};
  if (options.noStacks) request.detail = Detail::Calls;
  if (options.light) request.detail = Detail::GpuOnly;
  return request;
}

std::string summaryOf(const Capture& capture) {
  // These take about a second to explain.
  constexpr std::size_t kMostOperations = 500'000;
  const Stats stats(capture, std::nullopt, {});
  const auto& part = stats.leading().part;
  if (!part || part->operations.size() > kMostOperations) return shortStatsText(stats, "");
  const Explanation explanation = explainPart(part, capture.platform);
  return shortStatsText(stats,
                        shortFindingsText(explanation, stats.steady ? stats.steps->spread.count : 1, "."));
}

}  // namespace

// Standard output is the program's, so all of ours goes to standard error.
int record(const Installation& installation, const RecordOptions& options) {
  constexpr int kStatusOfSignals = 128;
  const RecordRequest request = requestOf(options);
  const std::string name = request.command.program.stem().string();
  requireWritable(capturePath(options.output, name));

  const auto runOrRefuse = [](const Command& command) {
    try {
      return runAttached(command);
    } catch (const RunError& error) {
      throw InputError(error.what());
    }
  };
  const auto [ending, capture, reason] = recordProgram(request, installation, runOrRefuse);
  const int status = ending.kind == Ending::Kind::Killed ? kStatusOfSignals + ending.code : ending.code;
  if (!capture) {
    tell(reason);
    return status;
  }
  // Named only now, since other recordings of this program may have ended meanwhile.
  const fs::path output = capturePath(options.output, name);
  auto saved = std::async(std::launch::async, [&own = *capture, &output] { saveCapture(own, output); });
  tell("\n" + summaryOf(*capture));
  try {
    saved.get();
  } catch (const std::exception& error) {
    tell(messageOf(error));
    return status == 0 ? static_cast<int>(ExitStatus::RunFailed) : status;
  }
  tell("`overlapse explain` has all findings, and `overlapse stats` all figures.");
  tell(fmt::format("Saved {}", output.string()));
  return status;
}

}  // namespace overlapse::cli
