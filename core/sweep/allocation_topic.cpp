#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/sweep/call_plots.h"
#include "core/sweep/topics.h"

namespace overlapse::topic {
namespace {

struct Slowest {
  const PointResult* point = nullptr;
  const CallTimes* step = nullptr;
  CallTimes::Batch batch;
  std::size_t calls = 0;
};

Slowest slowestOf(const Results& results) {
  Slowest slowest;
  for (const PointResult& point : results.points()) {
    for (const CallTimes* step : point.calls) {
      if (step->role != CallRole::Allocate && step->role != CallRole::Free) continue;
      const auto batch = std::ranges::max(step->batches, {}, &CallTimes::Batch::total);
      if (slowest.step == nullptr || batch.total > slowest.batch.total) {
        slowest = {&point, step, batch, slowest.calls};
      }
      slowest.calls += step->batches.size();
    }
  }
  return slowest;
}

void conclude(const Slowest& slowest, Answer& answer) {
  using namespace std::chrono_literals;
  const double usual = measureOf(slowest.point->callTimes(slowest.step->role))->median;
  const double excess = slowest.batch.nanosPerCall() / std::max(usual, 1.0);
  answer.conclusion.emplace_back(
      slowest.batch.total >= 1s
          ? "Calls of a second or more do show here."
          : "No call took a second: the stalls that were reported for early CUDA releases do not show here.");
  answer.conclusion.push_back(fmt::format(
      "The slowest of {} was a {} of {}{}, which is {}.", formatCount(slowest.calls, "call", "calls"),
      printable(slowest.step->call), formatDuration(slowest.batch.total),
      slowest.point->label.empty() ? "" : fmt::format(" at “{}”", slowest.point->label),
      excess < 2 ? "usual there" : formatValue(Unit::Factor, excess) + " the median there"));
}

/// The device's memory if allocations were timed at very different shares of it.
std::optional<double> memoryIfItVaries(const Results& results) {
  const auto& gpus = results.capture().platform.gpus;
  if (gpus.empty() || gpus.front().memoryBytes.value_or(0) == 0) return std::nullopt;
  const std::uint64_t total = *gpus.front().memoryBytes;
  for (const Results::Line& line : results.lines()) {
    std::vector<std::uint64_t> levels;
    for (const PointResult* point : line.points) {
      for (const CallTimes* step : point->calls) {
        if (step->role == CallRole::Allocate) {
          std::ranges::transform(step->batches, std::back_inserter(levels), &CallTimes::Batch::level);
        }
      }
    }
    if (!levels.empty() && std::ranges::max(levels) - std::ranges::min(levels) > total / 10) {
      return static_cast<double>(total);
    }
  }
  return std::nullopt;
}

/// Completes "allocating takes ".
std::string courseOf(const Plot& plot, const Plot::Series& series) {
  constexpr double kFlatWithin = 2;
  const auto cost = [](const Plot::Datum& datum) { return formatValue(Unit::Duration, datum.y); };
  const auto place = [&](const Plot::Datum& datum) {
    return plot.labelOf(datum) + (plot.x.unit == Unit::Share ? " in use" : "");
  };
  const auto [least, most] = std::ranges::minmax(series.data, {}, &Plot::Datum::y);
  if (series.data.size() == 1) return cost(least);
  const Plot::Datum& from = most.x == series.data.front().x ? series.data.back() : series.data.front();
  if (most.y <= from.y * kFlatWithin) {
    return fmt::format("{} to {} all the way from {} to {}", cost(least), cost(most),
                       plot.labelOf(series.data.front()), place(series.data.back()));
  }
  return fmt::format("from {} at {} up to {} at {}", cost(from), place(from), cost(most), place(most));
}

void describeLines(const Plot& allocate, const Plot& free, Answer& answer) {
  for (std::size_t i = 0; i < allocate.series.size(); ++i) {
    if (allocate.series[i].data.empty()) continue;
    const std::string freeing =
        free.series[i].data.empty() ? "" : "; freeing " + courseOf(free, free.series[i]);
    answer.conclusion.push_back(
        about(allocate.series[i].name,
              fmt::format("allocating takes {}{}.", courseOf(allocate, allocate.series[i]), freeing)));
  }
}

/// Medians of calls hide what slow ones, and the syncs that a pool waits for, add up to. Empty if it is not
/// much.
std::string extremesOfRepeats(const Results& results) {
  std::vector<const PointResult*> timed;
  for (const PointResult& point : results.points()) {
    if (point.time) timed.push_back(&point);
  }
  if (timed.empty()) return {};
  const auto [fastest, slowest] =
      std::ranges::minmax(timed, {}, [](const PointResult* point) { return point->time->median; });
  if (slowest->time->median < 1.5 * fastest->time->median || !differs(*slowest->time, *fastest->time)) {
    return {};
  }
  return fmt::format("A whole repeat is fastest with “{}”, and takes {} as long with “{}”.", fastest->label,
                     formatValue(Unit::Factor, slowest->time->median / fastest->time->median),
                     slowest->label);
}

void describePoints(const Results& results, Answer& answer) {
  for (const PointResult& point : results.points()) {
    const auto allocate = measureOf(point.callTimes(CallRole::Allocate));
    if (!allocate || !point.time) continue;
    const auto free = measureOf(point.callTimes(CallRole::Free));
    answer.conclusion.push_back(
        about(point.label, fmt::format("allocating takes {}{}, and a whole repeat {}.",
                                       formatValue(Unit::Duration, allocate->median),
                                       free ? ", freeing " + formatValue(Unit::Duration, free->median) : "",
                                       formatValue(Unit::Duration, point.time->median))));
  }
}

}  // namespace

void allocation(const Results& results, Answer& answer) {
  constexpr std::size_t kMostLines = 6;
  const Slowest slowest = slowestOf(results);
  if (slowest.step == nullptr) return;
  const auto total = memoryIfItVaries(results);
  const auto plotOf = [&](CallRole role, const char* key, const char* title) {
    if (!total) return callsByPoint(results, role, {key, title});
    return callsByLevel(results, role,
                        {.key = key, .title = title, .x = {"Device memory in use", Unit::Share}},
                        [&](const CallTimes::Batch& batch) {
                          return std::floor(static_cast<double>(batch.level) / *total * 100) / 100;
                        });
  };
  Plot allocate = plotOf(CallRole::Allocate, "allocate", "Allocating");
  Plot free = plotOf(CallRole::Free, "free", "Freeing");

  // Along a sweep of sizes, that a larger one takes longer needs no sentence.
  const bool bars = allocate.kind == Plot::Kind::Bars;
  const std::string extremes = bars || total ? extremesOfRepeats(results) : "";
  if (bars && !extremes.empty()) answer.conclusion.push_back(extremes);
  conclude(slowest, answer);
  if (!bars && !extremes.empty()) answer.conclusion.push_back(extremes);
  if (results.lines().size() <= kMostLines) {
    bars ? describePoints(results, answer) : describeLines(allocate, free, answer);
  }
  addCallColumns(results, CallRole::Allocate, "allocate", "Allocate", answer);
  addCallColumns(results, CallRole::Free, "free", "Free", answer);
  answer.plots.push_back(std::move(allocate));
  answer.plots.push_back(std::move(free));
  answer.plots.push_back(
      callHistogram(results, CallRole::Allocate, "allocate-histogram", "Distribution of the allocations"));
}

}  // namespace overlapse::topic
