#include "core/explain/explanation.h"

#include <fmt/core.h>

#include "core/analysis/overlap.h"
#include "core/base/units.h"
#include "core/explain/rules.h"
#include "core/explain/wording.h"

namespace overlapse {
namespace {

using namespace explain;

std::vector<Wait> waitsOf(const Part& part, const Platform& platform, const Watch& watch) {
  const Trace& trace = *part.trace;
  std::vector<bool> judged(trace.operations.size());
  for (const Row row : part.operations) judged[row] = true;
  std::map<std::uint32_t, std::vector<Row>> byProcess;
  for (const Lane& lane : trace.operationLanes.lanes) {
    const Lane rows = rowsTouching(trace.operations, lane, part.window);
    auto& own = byProcess[trace.streams[StreamId{lane.track}].process];
    for (Row row = rows.first; row < rows.last; ++row) appendTo(own, row);
  }

  std::vector<Wait> waits;
  for (const auto& [process, operations] : byProcess) {
    watch.throwIfStopped();
    const Model model(part, platform, process, operations);
    const std::size_t first = waits.size();
    addBlockingCalls(model, judged, waits);
    std::vector<Interval> blocked;
    for (const Wait& wait : std::span(waits).subspan(first)) appendTo(blocked, wait.time);
    addWaitsOfOperations(model, judged, IntervalUnion(std::move(blocked)), waits, watch);
  }
  for (Wait& wait : waits) {
    wait.time = wait.time.clippedTo(part.window);
    const auto occurrence =
        std::ranges::upper_bound(part.occurrences, trace.issuedAt(wait.operation), {}, &Interval::end);
    if (occurrence != part.occurrences.end()) wait.time = wait.time.clippedTo(*occurrence);
  }
  std::erase_if(waits, [](const Wait& wait) { return wait.time.length() == Nanos{}; });
  return waits;
}

class Tally {
public:
  void add(const Trace& trace, const Wait& wait) {
    appendTo(times_, wait.time);
    auto& [total, longest] =
        byBlocker_[wait.blocker.row == kNoRow ? kNoRow : number(trace.nameOf(wait.blocker))];
    total += std::min(wait.time.length(), Nanos::max() - total);
    if (wait.time.length() > longest.time.length()) longest = wait;
  }

  std::optional<Finding> finding() && {
    if (times_.empty()) return std::nullopt;
    const std::size_t count = times_.size();
    const auto worst =
        std::ranges::max_element(byBlocker_, {}, [](const auto& entry) { return entry.second.first; });
    return Finding{worst->second.second, IntervalUnion(std::move(times_)).length(), count};
  }

private:
  std::vector<Interval> times_;
  std::map<std::uint32_t, std::pair<Nanos, Wait>> byBlocker_;
};

bool hasAllCalls(const Trace& trace) {
  return trace.calls.size() > 0 && std::ranges::any_of(trace.calls.info, [&](const HostSpan& call) {
           return isApiCall(trace.names[call.name]);
         });
}

std::vector<std::string> limitsOf(const Part& part, const Platform& platform) {
  const Trace& trace = *part.trace;
  std::vector<std::string> limits;
  const auto hasCall = [&](CallKind kind) {
    return std::ranges::any_of(trace.names,
                               [&](const std::string& name) { return callKindOf(name) == kind; });
  };
  if (trace.calls.size() == 0) {
    limits.emplace_back(
        "This file has no calls, so it cannot tell when work was issued, or what the host, events and the "
        "default stream had to do with it.");
  } else if (!hasAllCalls(trace)) {
    limits.emplace_back(
        "This file has only the calls that issued work, so syncs, allocations and events look like a slow "
        "host or stay unexplained.");
  } else if (hasCall(CallKind::WaitForEvent) &&
             std::ranges::count(trace.syncs, SyncKind::StreamWaitEvent, &Sync::kind) == 0) {
    limits.emplace_back(
        "This file does not say which event a wait was for, so those are inferred from the times.");
  }
  if (std::ranges::any_of(trace.streams,
                          [&](const Stream& stream) { return platform.gpu(stream.device) == nullptr; }) ||
      std::ranges::any_of(platform.gpus, [](const Gpu& gpu) { return !SmLimits(&gpu).known; })) {
    limits.emplace_back(
        "This file does not have the GPU's limits, so only very large grids are seen to fill it.");
  }
  if (hasCall(CallKind::LaunchGraph)) {
    limits.emplace_back("No trace has the edges of a CUDA graph, so waits within a graph are not judged.");
  }
  if (trace.dropped > 0) {
    limits.emplace_back("Records were dropped, so some waits may be behind work that is not here.");
  }
  return limits;
}

std::string verdictOf(const Explanation& explanation) {
  if (explanation.part->operations.empty()) return "There is no operation here, so nothing was held back.";
  if (explanation.healthy && explanation.part->trace->calls.size() == 0) {
    return "As far as this file can tell, nothing holds the work back for long.";
  }
  if (explanation.findings.empty()) return "This is healthy: nothing holds the work back.";
  const Finding& first = explanation.findings.front();
  return fmt::format("{}{}, for {} of the time.",
                     explanation.healthy ? "This is healthy. The most that holds work back is "
                                         : "Work is held back most by ",
                     phraseOf(first.cause()), formatShare(ratio(first.held, explanation.part->timeInside())));
}

}  // namespace

Explanation explainPart(const std::shared_ptr<const Part>& part, const Platform& platform,
                        const Watch& watch) {
  const Trace& trace = *part->trace;
  Explanation explanation{
      .part = part, .hasAllCalls = hasAllCalls(trace), .limits = limitsOf(*part, platform)};
  std::array<Tally, kCauseCount> tallies;
  for (const Wait& wait : waitsOf(*part, platform, watch)) {
    tallies.at(static_cast<std::size_t>(wait.cause)).add(trace, wait);
    const auto track =
        wait.blocksHost
            ? std::pair(SpanKind::Call, number(trace.calls.info[wait.blocker.row].thread))
            : std::pair(SpanKind::Operation, number(trace.operations.info[wait.operation].stream));
    auto& own = explanation.waits[track];
    // They come nearly in order: only those of one operation can be out of it.
    appendTo(own, wait);
    for (auto place = own.end() - 1;
         place != own.begin() && own.end() - place <= 8 && (place - 1)->time.start > wait.time.start;
         --place) {
      std::iter_swap(place - 1, place);
    }
  }
  const auto startOf = [](const Wait& wait) { return wait.time.start; };
  for (auto& [track, own] : explanation.waits) {
    if (!std::ranges::is_sorted(own, {}, startOf)) std::ranges::stable_sort(own, {}, startOf);
  }

  // Against the window, a program's start-up would make all else look small.
  const Nanos scale = std::min(part->timeInside(), totalOf(overlapOf(*part)).busy);
  for (Tally& tally : tallies) {
    auto finding = std::move(tally).finding();
    if (!finding || finding->held < std::max(scale / 50, part->timeInside() / 500)) continue;
    explanation.healthy =
        explanation.healthy && finding->held < std::max(scale / 10, part->timeInside() / 100);
    putIntoWords(*finding, *part, platform);
    explanation.findings.push_back(std::move(*finding));
  }
  std::ranges::stable_sort(explanation.findings, std::greater(), &Finding::held);
  explanation.verdict = verdictOf(explanation);
  return explanation;
}

std::vector<std::string> whyItWaited(const Explanation& explanation, const Platform& platform,
                                     Row operation) {
  const Part& part = *explanation.part;
  const Trace& trace = *part.trace;
  if (std::ranges::find(part.operations, operation) == part.operations.end()) {
    return {"It is not in the part that is judged."};
  }
  if (trace.lostItsCall(operation)) {
    return {"Its call was not recorded, so nothing tells when it could have started."};
  }
  std::map<Cause, Wait> longest;
  for (const auto& [track, waits] : explanation.waits) {
    if (track.first == SpanKind::Operation &&
        track.second != number(trace.operations.info[operation].stream)) {
      continue;
    }
    for (const Wait& wait : waits) {
      if (wait.operation == operation && wait.time.length() > longest[wait.cause].time.length()) {
        longest[wait.cause] = wait;
      }
    }
  }
  std::vector<Wait> waits;
  std::ranges::transform(longest, std::back_inserter(waits), [](const auto& entry) { return entry.second; });
  std::ranges::stable_sort(waits, std::greater(), [](const Wait& wait) { return wait.time.length(); });
  std::vector<std::string> sentences;
  sentences.reserve(waits.size() + 1);
  for (const Wait& wait : waits) {
    if (wait.time.length() < waits.front().time.length() / 50) break;
    sentences.push_back(sentenceOn(wait, part, platform) +
                        (wait.confidence == Confidence::Inferred ? " This is inferred." : ""));
  }

  const Lane& lane = trace.operationLanes.holding(operation);
  if (operation > lane.first && trace.issuingCall[operation] != kNoRow &&
      trace.operations.end[operation - 1] > trace.issuedAt(operation) &&
      !longest.contains(Cause::SingleStream)) {
    sentences.push_back(
        fmt::format("It waited {} for earlier work in its own stream, as expected.",
                    formatDuration(trace.operations.end[operation - 1] - trace.issuedAt(operation))));
  }
  if (sentences.empty()) {
    sentences.emplace_back(trace.issuingCall[operation] == kNoRow ? "This file shows nothing that delayed it."
                                                                  : "Nothing held it back.");
  }
  return sentences;
}

}  // namespace overlapse
