#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/sweep/topics.h"

namespace overlapse::topic {
namespace {

struct Kind {
  const char* key;
  const char* plotKey;
  const char* label;
  std::optional<double> (DeviceStats::*share)() const;
};

constexpr double kNextToNone = 0.05;
constexpr Kind kKernels{"kernel_overlap", "kernel-overlap", "Kernel overlap",
                        &DeviceStats::kernelOverlapShare};
constexpr Kind kCopies{"copy_kernel_overlap", "copy-kernel-overlap", "Copy/kernel overlap",
                       &DeviceStats::copyKernelOverlapShare};

/// Its median is the share in the median repeat, which is the one that the timeline shows.
std::optional<Measure> shareOf(const PointResult& point, const Kind& kind) {
  std::vector<double> shares;
  for (const DeviceStats& repeat : point.repeats) {
    if (const auto share = (repeat.*kind.share)()) shares.push_back(*share);
  }
  auto measure = measureOf(shares);
  if (measure) measure->median = shares.front();
  return measure;
}

std::string courseOf(const Results& results, std::vector<const PointResult*> points, const Kind& kind) {
  std::erase_if(points, [&](const PointResult* point) { return !shareOf(*point, kind); });
  if (points.empty()) return {};
  const auto share = [&](const PointResult* point) { return shareOf(*point, kind)->median; };
  const auto at = [&](const PointResult* point) {
    return fmt::format("{} at {}", formatShare(share(point)), results.placeOf(*point));
  };
  const auto peak = std::ranges::max_element(points, {}, share);
  if (share(*peak) == 0) return "is 0% throughout.";
  if (share(*peak) < kNextToNone) return fmt::format("is {} at most.", formatShare(share(*peak)));
  const auto fallen = std::find_if(peak, points.end(),
                                   [&](const PointResult* point) { return share(point) < share(*peak) / 2; });
  if (fallen != points.end()) {
    return fmt::format("reaches {}, and collapses after {}: it is {}{}.", formatShare(share(*peak)),
                       results.placeOf(**(fallen - 1)), at(*fallen),
                       *fallen == points.back() ? "" : " and " + at(points.back()));
  }
  const auto nearPeak = [&](const PointResult* point) { return share(point) >= share(*peak) * 0.9; };
  if (share(points.front()) < share(*peak) / 2) {
    return fmt::format("rises from {} to {}{}.", at(points.front()),
                       at(*std::ranges::find_if(points, nearPeak)),
                       nearPeak(points.back()) ? "" : ", and falls again to " + at(points.back()));
  }
  return fmt::format("stays between {} and {}.", formatShare(share(std::ranges::min(points, {}, share))),
                     formatShare(share(*peak)));
}

std::string verdict(const Kind& kind, double share) {
  std::string_view degree = "overlap in part";
  if (share < kNextToNone) degree = share == 0 ? "do not overlap" : "hardly overlap";
  if (share >= 0.8) degree = "overlap";
  return &kind == &kKernels
             ? fmt::format("The kernels {}: two or more run for {} of the time that any does.", degree,
                           formatShare(share))
             : fmt::format("Copies and kernels {}: {} of the shorter of the two is hidden behind the other.",
                           degree, formatShare(share));
}

/// Overlap comes from the traced run, so it must be said where that is not like the other.
void warnOfTracing(const Results& results, Answer& answer) {
  const auto cost = [](const PointResult& point) {
    return point.part && point.time
               ? static_cast<double>(point.part->window.length().count()) / point.time->most
               : 0;
  };
  const PointResult& worst = *std::ranges::max_element(results.points(), {}, cost);
  if (cost(worst) < 1.5) return;
  answer.conclusion.push_back(fmt::format(
      "The tracer made a repeat{} take {} instead of {}, so there the overlap may not be that of the "
      "untraced run.",
      worst.label.empty() ? "" : fmt::format(" of “{}”", worst.label),
      formatDuration(worst.part->window.length()), formatValue(Unit::Duration, worst.time->median)));
}

void conclude(const Results& results, const Kind& kind, Answer& answer) {
  constexpr std::size_t kMostListed = 6;
  if (results.lines().size() > kMostListed) return;
  if (const auto share = shareOf(results.points().front(), kind); share && results.points().size() == 1) {
    answer.conclusion.insert(answer.conclusion.begin(), verdict(kind, share->median));
    return;
  }
  std::vector<std::string> shares;
  for (const auto& [name, points] : results.lines()) {
    if (results.numericAxis() != nullptr) {
      const std::string course = courseOf(results, points, kind);
      if (!course.empty()) {
        answer.conclusion.push_back(about(name, fmt::format("{} {}", lowerCase(kind.label), course)));
      }
    } else if (const auto share = shareOf(*points.front(), kind)) {
      shares.push_back(fmt::format("{} in “{}”", formatShare(share->median), name));
    }
  }
  if (!shares.empty()) {
    answer.conclusion.push_back(fmt::format("{} is {}.", kind.label, fmt::join(shares, ", ")));
  }
}

bool hasSeveralStreams(const PointResult& point) {
  if (!point.part) return false;
  const Trace& trace = *point.part->trace;
  std::set<StreamId> streams;
  for (const Row row : point.part->operations) {
    if (trace.shapeOf(row).kind == OperationKind::Kernel) streams.insert(trace.operations.info[row].stream);
  }
  return streams.size() > 1;
}

bool anyRepeat(const Results& results, bool (*has)(const DeviceStats&)) {
  return std::ranges::any_of(
      results.points(), [&](const PointResult& point) { return std::ranges::any_of(point.repeats, has); });
}

}  // namespace

void overlap(const Results& results, Answer& answer) {
  const bool withCopies =
      anyRepeat(results, [](const DeviceStats& d) { return d.kernels > 0 && d.copies > 0; });
  // Kernels that only ever had one stream raise no question of overlap.
  if (!withCopies && std::ranges::none_of(results.points(), hasSeveralStreams)) return;
  const Kind& kind = withCopies ? kCopies : kKernels;
  conclude(results, kind, answer);
  warnOfTracing(results, answer);
  answer.table.push_back(results.column(kind.key, kind.label, Unit::Share, [&](const PointResult& point) {
    const auto share = shareOf(point, kind);
    return share ? std::optional(share->median) : std::nullopt;
  }));
  if (!results.capture().isSweep()) return;
  answer.plots.insert(answer.plots.begin(),
                      results.plotted({.key = kind.plotKey,
                                       .title = kind.label,
                                       .method = "In the median traced repeat, from the least to the most.",
                                       .y = {"Overlap", Unit::Share}},
                                      [&](const PointResult& point) {
                                        const auto share = shareOf(point, kind);
                                        return share ? std::optional(repeatsDatum(*share)) : std::nullopt;
                                      }));
}

}  // namespace overlapse::topic
