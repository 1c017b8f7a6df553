#include <algorithm>

#include <fmt/format.h>

#include "core/sweep/topics.h"

namespace overlapse::topic {
namespace {

/// In GB/s. Only a repeat that does nothing but copy has one.
std::optional<Measure> bandwidthOf(const PointResult& point) {
  if (!point.part || !point.time || point.part->operations.empty()) return std::nullopt;
  double bytes = 0;
  for (const Row row : point.part->operations) {
    const Shape& shape = point.part->trace->shapeOf(row);
    if (shape.kind != OperationKind::Copy) return std::nullopt;
    bytes += static_cast<double>(shape.bytes.value_or(0));
  }
  const Measure& t = *point.time;
  return Measure{t.count, bytes / t.most, bytes / t.high, bytes / t.median, bytes / t.low, bytes / t.least};
}

std::string sentenceOn(const Results& results, std::vector<const PointResult*> points) {
  std::erase_if(points, [](const PointResult* point) { return !bandwidthOf(*point); });
  if (points.empty()) return {};
  const auto rate = [](const PointResult* point) { return bandwidthOf(*point)->median; };
  const PointResult* peak = std::ranges::max(points, {}, rate);
  const std::string best = formatValue(Unit::Bandwidth, rate(peak));
  if (results.numericAxis() != nullptr) {
    const auto knee =
        std::ranges::find_if(points, [&](const PointResult* point) { return rate(point) >= rate(peak) / 2; });
    const PointResult* last = points.back();
    if (rate(last) < rate(peak) * 0.8) {
      return fmt::format("up to {}, at {}, but only {} at {}.", best, results.placeOf(*peak),
                         formatValue(Unit::Bandwidth, rate(last)), results.placeOf(*last));
    }
    return fmt::format("up to {}, at {}{}.", best, results.placeOf(*peak),
                       *knee == peak ? "" : ", and half of that from " + results.placeOf(**knee));
  }
  const PointResult* baseline = results.baselineOf(*peak);
  if (baseline == nullptr || baseline == peak || !bandwidthOf(*baseline)) return best + ".";
  if (!differs(*bandwidthOf(*peak), *bandwidthOf(*baseline))) {
    return fmt::format("{}, no different from “{}” beyond the noise.", best, baseline->label);
  }
  return fmt::format("{}, {} that of “{}”.", best, formatValue(Unit::Factor, rate(peak) / rate(baseline)),
                     baseline->label);
}

}  // namespace

void bandwidth(const Results& results, Answer& answer) {
  constexpr std::size_t kMostSentences = 6;
  const auto hasKernels = [](const PointResult& point) {
    return !point.repeats.empty() && point.repeats.front().kernels > 0;
  };
  if (std::ranges::any_of(results.points(), hasKernels)) return;
  for (const auto& [name, points] : results.lines()) {
    const std::string sentence = sentenceOn(results, points);
    if (!sentence.empty() && answer.conclusion.size() < kMostSentences) {
      answer.conclusion.push_back(about(name, sentence));
    }
  }
  answer.table.push_back(
      results.column("bandwidth", "Bandwidth", Unit::Bandwidth, [](const PointResult& point) {
        const auto rate = bandwidthOf(point);
        return rate ? std::optional(rate->median) : std::nullopt;
      }));
  if (!results.capture().isSweep()) return;
  Plot plot = results.plotted(
      {.key = "bandwidth",
       .title = "Bandwidth",
       .method = "Bytes copied over the untraced time of a repeat, from the least to the most.",
       .y = {"Bandwidth", Unit::Bandwidth}},
      [](const PointResult& point) {
        const auto rate = bandwidthOf(point);
        return rate ? std::optional(repeatsDatum(*rate)) : std::nullopt;
      });
  plot.y.logarithmic = false;  // The knee is the point, and only a linear scale shows it.
  plot.wide = plot.kind == Plot::Kind::Lines;
  answer.plots.push_back(std::move(plot));
}

}  // namespace overlapse::topic
