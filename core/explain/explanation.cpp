#include "core/explain/explanation.h"

#include <deque>
#include <future>
#include <thread>

#include "core/analysis/overlap.h"
#include "core/explain/limits.h"
#include "core/explain/window_analysis.h"
#include "core/explain/wording.h"
#include "core/schedule/simulator.h"

namespace overlapse {
namespace {

using namespace explain;

/// Less than this part of a window is too little to hold work back, and more than a prediction can tell from
/// none.
constexpr int kNegligible = 500;

/// What one window adds to an explanation.
struct WindowResult {
  std::vector<Wait> waits;
  std::array<Nanos, kRemedyCount> gains{};
  std::array<Remedies, kRemedyCount> alongWith;
  Nanos gainOfAll{};
  /// Simulated with no edit, it ends this much later than it did.
  Nanos error{};
};

WindowResult resultOf(const PartModel& whole, const schedule::Window& window) {
  WindowAnalysis analysis(whole, window);
  const Graph& graph = analysis.model.graph();
  WindowResult result;
  const Nanos end = simulate(graph.network).end;
  const Nanos recordedEnd = graph.recordedEnd();
  result.error = end - recordedEnd;

  std::array<Nanos, kRemedyCount> held{};
  for (const Wait& wait : analysis.waits) held.at(indexOf(wait.remedy)) += wait.time.length();
  const Nanos length = std::min(whole.part().timeInside(), recordedEnd - graph.network.begin);
  Remedies all;
  for (std::size_t i = 0; i < kRemedyCount; ++i) {
    const auto remedy = static_cast<Remedy>(i);
    result.alongWith.at(i) = analysis.groups.alongWith(remedy);
    if (!isFix(remedy) || remedy == Remedy::AcceptFullGpu || held.at(i) <= length / kNegligible) continue;
    all.set(i);
    result.gainOfAll = result.gains.at(i) = end - simulate(analysis.with(Remedies().set(i)).network()).end;
  }
  if (all.count() > 1) result.gainOfAll = end - simulate(analysis.with(all).network()).end;
  result.waits = std::move(analysis.waits);
  return result;
}

/// Calls `take` with the result of each window in order, while the next few are worked out.
template <typename Take>
void forEachResult(const PartModel& whole, const Watch& watch, const Take& take) {
  constexpr unsigned kMostAtOnce = 8;
  const std::size_t atOnce = std::clamp(std::thread::hardware_concurrency(), 1U, kMostAtOnce);
  const std::vector<schedule::Window>& windows = whole.windows();
  const std::launch policy = windows.size() > 1 ? std::launch::async : std::launch::deferred;
  std::deque<std::future<WindowResult>> running;
  std::size_t started = 0;
  const auto startMore = [&] {
    for (; started < windows.size() && running.size() < atOnce; ++started) {
      running.push_back(std::async(policy, resultOf, std::cref(whole), windows[started]));
    }
  };
  for (startMore(); !running.empty();) {
    watch.throwIfStopped();
    const WindowResult result = running.front().get();
    running.pop_front();
    startMore();
    take(result);
  }
}

/// The waits of one remedy.
class Tally {
public:
  void add(const Trace& trace, const Wait& wait) {
    // Most waits begin within or right after the one before.
    if (!times_.empty() && times_.back().start <= wait.time.start && wait.time.start <= times_.back().end) {
      times_.back().end = std::max(times_.back().end, wait.time.end);
    } else {
      appendTo(times_, wait.time);
    }
    ++count_;
    auto& [total, longest] =
        byBlocker_[{wait.cause, wait.blocker.row == kNoRow ? kNoRow : number(trace.nameOf(wait.blocker))}];
    total += std::min(wait.time.length(), Nanos::max() - total);
    if (wait.time.length() > longest.time.length()) longest = wait;
  }

  void add(Nanos gain, Remedies alongWith) {
    gain_ += gain;
    alongWith_ |= alongWith;
  }

  std::optional<Finding> finding() && {
    if (times_.empty()) return std::nullopt;
    const auto worst =
        std::ranges::max_element(byBlocker_, {}, [](const auto& entry) { return entry.second.first; });
    const Wait& example = worst->second.second;
    return Finding{example, IntervalUnion(std::move(times_)).length(), count_,
                   isFix(example.remedy) ? std::optional(gain_) : std::nullopt, alongWith_};
  }

private:
  std::vector<Interval> times_;
  std::uint64_t count_ = 0;
  std::map<std::pair<Cause, std::uint32_t>, std::pair<Nanos, Wait>> byBlocker_;
  Nanos gain_{};
  Remedies alongWith_;
};

void file(const Wait& wait, Explanation& explanation) {
  const Trace& trace = *explanation.part->trace;
  const auto track =
      wait.blocksHost()
          ? std::pair(SpanKind::Call, number(trace.calls.info[wait.blockedCall].thread))
          : std::pair(SpanKind::Operation, number(trace.operations.info[wait.operation].stream));
  auto& own = explanation.waits[track];
  // They come nearly in order: only those of one operation can be out of it.
  appendTo(own, wait);
  for (auto place = own.end() - 1;
       place != own.begin() && own.end() - place <= 8 && (place - 1)->time.start > wait.time.start; --place) {
    std::iter_swap(place - 1, place);
  }
}

/// Without calls, nothing tells why a GPU was ever idle.
Nanos unknownIdleOf(const Explanation& explanation, std::span<const DeviceStats> devices) {
  const Trace& trace = *explanation.part->trace;
  Nanos most{};
  std::map<std::uint32_t, std::vector<Interval>> times;
  for (const auto& [track, waits] : explanation.waits) {
    for (const Wait& wait : waits) {
      if (wait.cause == Cause::Unexplained) appendTo(times[trace.streamOf(wait.operation).device], wait.time);
    }
  }
  std::map<std::uint32_t, IntervalUnion> busy;
  for (const Row row : times.empty() ? std::span<const Row>() : explanation.part->operations) {
    busy[trace.streamOf(row).device].add(trace.operations.time(row));
  }
  for (auto& [device, own] : times) {
    Nanos idle{};
    const IntervalUnion unexplained(std::move(own));
    for (const Interval& piece : unexplained.pieces()) {
      busy[device].forEachGapIn(piece, [&](Interval gap) { idle += gap.length(); });
    }
    most = std::max(most, idle);
  }
  for (const DeviceStats& device : trace.calls.size() == 0 ? devices : std::span<const DeviceStats>()) {
    most = std::max(most, device.spanInside - device.busy);
  }
  return most;
}

/// The innermost range around a wait, on the thread that was blocked or that issued its operation.
std::optional<NameId> rangeAround(const Wait& wait, const Trace& trace) {
  const Row call = wait.blocksHost() ? wait.blocker.row : trace.issuingCall[wait.operation];
  if (call == kNoRow) return std::nullopt;
  const Nanos instant =
      wait.cause == Cause::HostBound ? wait.time.start + (wait.time.length() / 2) : trace.calls.start[call];
  Row innermost = kNoRow;
  for (const Lane& lane : trace.rangeLanes.ofTrack(number(trace.calls.info[call].thread))) {
    const Lane rows = rowsTouching(trace.ranges, lane, {instant, instant + Nanos(1)});
    for (Row row = rows.first; row < rows.last; ++row) {
      if (trace.ranges.time(row).contains(instant) &&
          (innermost == kNoRow || trace.ranges.time(row).length() < trace.ranges.time(innermost).length())) {
        innermost = row;
      }
    }
  }
  return innermost == kNoRow ? std::nullopt : std::optional(trace.ranges.info[innermost].name);
}

// One stream rests on a guess, so it follows all else that matters.
void rank(Explanation& explanation) {
  std::ranges::stable_sort(explanation.findings, std::greater(), [&](const Finding& finding) {
    return std::tuple(finding.cause() != Cause::SingleStream && explanation.matters(finding.gain),
                      finding.gain.value_or(Nanos{}), finding.held);
  });
}

}  // namespace

Explanation explainPart(const std::shared_ptr<const Part>& part, const Platform& platform,
                        const Watch& watch) {
  return explainInWindows(part, platform, PartModel::kOperationsPerWindow, watch);
}

Explanation explainInWindows(const std::shared_ptr<const Part>& part, const Platform& platform,
                             std::size_t operationsPerWindow, const Watch& watch) {
  const Trace& trace = *part->trace;
  const PartModel whole(*part, platform, operationsPerWindow);
  Explanation explanation{.part = part,
                          .framework = whole.framework(),
                          .simulated = part->window.length(),
                          .tracerCost = tracerCostOf(*part),
                          .hasAllCalls = hasAllCalls(trace)};
  std::array<Tally, kRemedyCount> tallies;
  Nanos gainOfAll{};
  forEachResult(whole, watch, [&](const WindowResult& result) {
    for (const Wait& wait : result.waits) {
      tallies.at(indexOf(wait.remedy)).add(trace, wait);
      file(wait, explanation);
    }
    for (std::size_t i = 0; i < kRemedyCount; ++i) {
      tallies.at(i).add(result.gains.at(i), result.alongWith.at(i));
    }
    gainOfAll += result.gainOfAll;
    explanation.simulated += result.error;
  });
  const auto startOf = [](const Wait& wait) { return wait.time.start; };
  for (auto& [track, own] : explanation.waits) {
    if (!std::ranges::is_sorted(own, {}, startOf)) std::ranges::stable_sort(own, {}, startOf);
  }

  const std::vector<DeviceStats> devices = overlapOf(*part);
  const Nanos length = part->timeInside();
  const auto rounded = [&](Nanos gain) {
    return gain < length / kNegligible ? Nanos{} : std::min(gain, length);
  };
  // Against the window, a program's start-up would make all else look small.
  const Nanos leastHeld = std::max(std::min(length, totalOf(devices).busy) / 50, length / kNegligible);
  for (Tally& tally : tallies) {
    auto finding = std::move(tally).finding();
    if (!finding || (finding->held < leastHeld && finding->gain.value_or(Nanos{}) <= length / 100)) continue;
    if (finding->gain) {
      finding->gain = rounded(*finding->gain);
      explanation.gainOfAll = std::max({explanation.gainOfAll, rounded(gainOfAll), *finding->gain});
    }
    finding->range = rangeAround(finding->example, trace);
    explanation.findings.push_back(std::move(*finding));
  }
  rank(explanation);
  explanation.unknownIdle = unknownIdleOf(explanation, devices);
  explanation.healthy = explanation.unknownIdle <= length / 10 &&
                        std::ranges::none_of(explanation.findings, [&](const Finding& finding) {
                          return explanation.matters(finding.gain);
                        });
  putIntoWords(explanation, platform, devices);
  return explanation;
}

}  // namespace overlapse
