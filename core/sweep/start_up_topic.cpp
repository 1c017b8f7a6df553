#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/sweep/topics.h"

namespace overlapse::topic {
namespace {

constexpr auto kInSentences =
    spellings("starting the process", "cuInit", "creating the context", "loading the module",
              "the first allocation", "the first kernel", "the exit");
constexpr std::size_t kPhases = kPhaseLabels.size();

template <typename Figure>
std::optional<Measure> measured(const PointResult& point, Figure figureOf) {
  std::vector<double> values;
  for (const StartUp& startUp : point.startUps) {
    if (const std::optional<std::uint64_t> value = figureOf(startUp)) {
      values.push_back(static_cast<double>(*value));
    }
  }
  return measureOf(std::move(values));
}

std::optional<Measure> phaseOf(const PointResult& point, std::size_t phase) {
  return measured(point, [phase](const StartUp& s) { return s.phases.at(phase).count(); });
}

/// What a person waits for: all but the exit.
std::optional<Measure> untilResult(const PointResult& point) {
  return measured(point, [](const StartUp& s) {
    return (std::accumulate(s.phases.begin(), s.phases.end(), Nanos{}) - s[Phase::Exit]).count();
  });
}

std::optional<double> medianOf(const std::optional<Measure>& measure) {
  return measure ? std::optional(measure->median) : std::nullopt;
}

std::string breakdown(const PointResult& point) {
  constexpr double kWorthNaming = 0.05;
  const double total = untilResult(point)->median;
  std::vector<std::size_t> phases(kPhases - 1);
  std::iota(phases.begin(), phases.end(), 0);
  std::ranges::stable_sort(phases, std::greater(),
                           [&](std::size_t phase) { return phaseOf(point, phase)->median; });
  const bool implicit = phaseOf(point, static_cast<std::size_t>(Phase::Context))->most == 0 &&
                        phaseOf(point, static_cast<std::size_t>(Phase::Init))->most > 0;
  std::vector<std::string> parts;
  for (const std::size_t phase : phases) {
    const double time = phaseOf(point, phase)->median;
    if (time < total * kWorthNaming) break;
    const bool paysForContext =
        implicit && phase > static_cast<std::size_t>(Phase::Context) &&
        std::ranges::none_of(parts, [](const std::string& part) { return part.ends_with("context"); });
    parts.push_back(fmt::format("{} for {}{}", formatValue(Unit::Duration, time), kInSentences.at(phase),
                                paysForContext ? ", which also creates the context" : ""));
  }
  return about(point.label, fmt::format("the first result comes after {}: {}.",
                                        formatValue(Unit::Duration, total), fmt::join(parts, "; ")));
}

void rank(std::vector<const PointResult*> points, Answer& answer) {
  const Measure usual = *untilResult(*points.front());
  points.erase(points.begin());
  std::ranges::stable_sort(points, {}, [](const PointResult* point) { return untilResult(*point)->median; });
  std::vector<std::string> helps;
  std::vector<std::string> same;
  std::vector<std::string> hurts;
  for (const PointResult* point : points) {
    const Measure own = *untilResult(*point);
    const std::string change = formatValue(Unit::Duration, own.median - usual.median);
    if (!differs(own, usual)) {
      same.push_back(point->label);
    } else if (own.median < usual.median) {
      helps.push_back(fmt::format("{} (saves {})", point->label, change));
    } else {
      hurts.push_back(fmt::format("{} (adds {})", point->label, change));
    }
  }
  const auto list = [&](std::string_view lead, const std::vector<std::string>& names) {
    if (!names.empty()) answer.conclusion.push_back(fmt::format("{}: {}.", lead, fmt::join(names, "; ")));
  };
  list("What helps, best first", helps);
  list("No difference beyond the noise", same);
  list("What hurts", hurts);
}

std::string environment(const PointResult& point, const Platform& platform) {
  std::vector<std::string> sentences;
  if (const auto host = measured(point, [](const StartUp& s) { return s.hostBytes; })) {
    const auto device = measured(point, [](const StartUp& s) { return s.deviceBytes; });
    sentences.push_back(fmt::format(
        "The process takes {} of host memory{}.", formatValue(Unit::Bytes, host->median),
        device ? fmt::format(" and {} on the device", formatValue(Unit::Bytes, device->median)) : ""));
  }
  const auto persistence = platform.gpus.empty() ? std::nullopt : platform.gpus.front().persistenceMode;
  if (!persistence) {
    sentences.emplace_back("The driver reports no persistence mode.");
  } else {
    sentences.emplace_back(*persistence
                               ? "Persistence mode is on."
                               : "Persistence mode is off: unless a display or another program holds the "
                                 "GPU, each process starts it afresh. nvidia-persistenced prevents that.");
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

Plot phasesPlot(const std::vector<const PointResult*>& points) {
  Plot plot{.key = "start-up",
            .title = "Start-up, phase by phase",
            .method = "Median of each phase over the untraced repeats, and the sum of those.",
            .kind = Plot::Kind::StackedBars,
            .y = {"Time", Unit::Duration},
            .wide = true};
  for (const PointResult* point : points) {
    plot.categories.push_back(point->label.empty() ? "This scenario" : point->label);
  }
  for (std::size_t phase = 0; phase < kPhases; ++phase) {
    auto& data = plot.series.emplace_back(Plot::Series{std::string(kPhaseLabels.at(phase))}).data;
    for (const PointResult* point : points) {
      Plot::Datum datum = repeatsDatum(*phaseOf(*point, phase));
      datum.x = static_cast<double>(data.size());
      datum.point = point->index;
      data.push_back(std::move(datum));
    }
  }
  return plot;
}

}  // namespace

void startUp(const Results& results, Answer& answer) {
  std::vector<const PointResult*> points;
  for (const PointResult& point : results.points()) {
    if (!point.startUps.empty()) points.push_back(&point);
  }
  if (points.empty()) return;
  answer.conclusion.push_back(breakdown(*points.front()));
  rank(points, answer);
  answer.conclusion.push_back(environment(*points.front(), results.capture().platform));

  answer.plots.push_back(phasesPlot(points));
  for (std::size_t phase = 0; phase < kPhases; ++phase) {
    answer.table.push_back(results.column(std::string(kSpellings<Phase>.at(phase)),
                                          std::string(kPhaseLabels.at(phase)), Unit::Duration,
                                          [phase](const PointResult& point) {
                                            const auto time = medianOf(phaseOf(point, phase));
                                            return time > 0.0 ? time : std::nullopt;
                                          }));
  }
  for (const auto& [key, label, member] : {std::tuple("host", "Host memory", &StartUp::hostBytes),
                                           std::tuple("device", "Device memory", &StartUp::deviceBytes)}) {
    const auto bytesOf = [own = member](const PointResult& point) {
      return measured(point, [own](const StartUp& s) { return s.*own; });
    };
    answer.table.push_back(results.column(
        key, label, Unit::Bytes, [&](const PointResult& point) { return medianOf(bytesOf(point)); }));
    answer.plots.push_back(results.plotted({.key = fmt::format("{}-memory", key),
                                            .title = label,
                                            .method = "Taken by the process once its kernel has run.",
                                            .y = {"Memory", Unit::Bytes}},
                                           [&](const PointResult& point) {
                                             const auto bytes = bytesOf(point);
                                             return bytes ? std::optional(repeatsDatum(*bytes))
                                                          : std::nullopt;
                                           }));
  }
}

}  // namespace overlapse::topic
