#include <algorithm>

#include <fmt/format.h>

#include "core/scenario/scenario_file.h"
#include "core/sweep/topics.h"

namespace overlapse::topic {
namespace {

using Points = std::vector<const PointResult*>;

/// More lines than this are better read from the plot.
constexpr std::size_t kMostSentences = 6;

std::string timeOf(const PointResult& point) {
  return formatValue(Unit::Duration, point.time->median);
}

/// Over the first variant. Its spread takes the extremes of both.
std::optional<Measure> speedUp(const Results& results, const PointResult& point) {
  const PointResult* baseline = results.baselineOf(point);
  if (baseline == nullptr || baseline == &point || !baseline->time || !point.time) return std::nullopt;
  const Measure& a = *baseline->time;
  const Measure& b = *point.time;
  return Measure{b.count,        a.least / b.most, a.low / b.high, a.median / b.median,
                 a.high / b.low, a.most / b.least};
}

std::string comparedWith(const PointResult& point, const PointResult& baseline, const std::string& name) {
  if (!differs(*point.time, *baseline.time)) {
    return fmt::format("no different from {} beyond the noise", name);
  }
  const double factor = baseline.time->median / point.time->median;
  return fmt::format("{} as {} as {}", formatValue(Unit::Factor, std::max(factor, 1 / factor)),
                     factor > 1 ? "fast" : "slow", name);
}

std::string baselineName(const Results& results) {
  return fmt::format("“{}”", results.capture().grid.axes.front().shown(0));
}

/// Empty if there is nothing to say of this point.
std::string pointSentence(const Results& results, const PointResult& point) {
  if (!point.time) return {};
  const PointResult* baseline = results.baselineOf(point);
  if (baseline == &point) return {};
  if (baseline == nullptr || !baseline->time) {
    return about(point.label, fmt::format("a repeat takes {}.", timeOf(point)));
  }
  return about(point.label,
               fmt::format("{}, with {} against {}.", comparedWith(point, *baseline, baselineName(results)),
                           timeOf(point), timeOf(*baseline)));
}

std::string gainSentence(const Results& results, Points points) {
  constexpr double kWorthHaving = 1.1;
  std::erase_if(points, [&](const PointResult* point) { return !speedUp(results, *point); });
  if (points.empty()) return {};
  const auto real = [&](const PointResult* point) {
    return differs(*point->time, *results.baselineOf(*point)->time);
  };
  const auto gain = [&](const PointResult* point) {
    return real(point) ? speedUp(results, *point)->median : 1;
  };
  const auto [worst, best] = std::ranges::minmax(points, {}, gain);
  const std::string name = baselineName(results);
  if (gain(best) == 1 && gain(worst) == 1) {
    return fmt::format("no different from {} beyond the noise, at any point.", name);
  }
  const PointResult* extreme = gain(best) > 1 ? best : worst;
  std::string text =
      fmt::format("up to {}, at {}.", comparedWith(*extreme, *results.baselineOf(*extreme), name),
                  results.placeOf(*extreme));
  auto spent = points.end();
  while (spent != points.begin() && gain(*(spent - 1)) < kWorthHaving) --spent;
  if (spent != points.begin() && spent != points.end()) {
    text += fmt::format(" From {} on, the gain is under 10%.", results.placeOf(**spent));
  }
  return text;
}

std::string courseSentence(const Results& results, Points points) {
  std::erase_if(points, [](const PointResult* point) { return !point->time; });
  if (points.size() < 2) return {};
  const auto [fastest, slowest] =
      std::ranges::minmax(points, {}, [](const PointResult* point) { return point->time->median; });
  if (!differs(*fastest->time, *slowest->time)) {
    return fmt::format("about {} at every point, with no difference beyond the noise.", timeOf(*fastest));
  }
  const auto at = [&](const PointResult* point) {
    return fmt::format("{} at {}", timeOf(*point), results.placeOf(*point));
  };
  if (fastest == points.front() || fastest == points.back()) {
    return fmt::format("the time goes from {} to {}.", at(points.front()), at(points.back()));
  }
  Points alike = points;
  std::erase_if(alike,
                [&, best = fastest](const PointResult* point) { return differs(*point->time, *best->time); });
  return fmt::format(
      "fastest with {}, against {} and {}.{}", at(fastest), at(points.front()), at(points.back()),
      alike.size() == 1 ? ""
                        : fmt::format(" From {} to {} the differences are within the noise.",
                                      results.placeOf(*alike.front()), results.placeOf(*alike.back())));
}

void conclude(const Results& results, Answer& answer) {
  for (const Results::Line& line : results.lines()) {
    const PointResult& first = *line.points.front();
    std::string sentence;
    if (results.numericAxis() == nullptr) {
      sentence = pointSentence(results, first);
    } else if (results.baselineOf(first) != &first) {
      sentence = gainSentence(results, line.points);
      if (sentence.empty()) sentence = courseSentence(results, line.points);
      if (!sentence.empty()) sentence = about(line.name, sentence);
    }
    if (!sentence.empty()) answer.conclusion.push_back(sentence);
  }
  if (answer.conclusion.size() > kMostSentences) {
    const std::size_t more = answer.conclusion.size() - kMostSentences;
    answer.conclusion.resize(kMostSentences);
    answer.conclusion.push_back(fmt::format("The table has {} more.", more));
  }
  const auto timed =
      std::ranges::find_if(results.points(), [](const PointResult& point) { return point.time.has_value(); });
  if (answer.conclusion.empty() && timed != results.points().end()) {
    answer.conclusion.push_back(about(timed->label, fmt::format("a repeat takes {}.", timeOf(*timed))));
  }
}

bool queriesStreams(const SweepPoint& point) {
  const auto scenario = readableScenario(point.scenario);
  return scenario && std::ranges::any_of(concrete(*scenario).steps, [](const Step& step) {
           return std::holds_alternative<step::QueryStream>(step.work);
         });
}

void remarkOnQueries(const Capture& capture, Answer& answer) {
  const auto with = std::ranges::count_if(capture.points, queriesStreams);
  if (with == 0 || with == std::ssize(capture.points) || capture.platform.os != Os::Linux) return;
  answer.conclusion.emplace_back(
      "The query is a remedy for the batching of Windows' WDDM driver. This capture is from Linux, so it "
      "says nothing about that.");
}

Plot repeatsPlot(const Capture& capture) {
  Plot plot{"repeats",         "Each repeat", "From the first call until the GPU is idle.",
            Plot::Kind::Lines, {"Repeat"},    {"Time", Unit::Duration}};
  plot.series = {{"Untraced"}, {"Traced"}};
  for (const Run& run : capture.runs) {
    auto& data = plot.series[run.trace ? 1 : 0].data;
    for (const Repeat& repeat : run.repeats) {
      const auto time = static_cast<double>(repeat.wall.count());
      data.push_back(
          {.x = static_cast<double>(data.size() + 1), .y = time, .low = time, .high = time, .point = 0});
    }
  }
  return plot;
}

}  // namespace

void time(const Results& results, Answer& answer) {
  const auto figure = [](double Measure::* member) {
    return [member](const PointResult& point) {
      return point.time ? std::optional(*point.time.*member) : std::nullopt;
    };
  };
  answer.table.insert(answer.table.begin(),
                      {results.column("untraced_median", "Time", Unit::Duration, figure(&Measure::median)),
                       results.column("untraced_min", "Least", Unit::Duration, figure(&Measure::least)),
                       results.column("untraced_max", "Most", Unit::Duration, figure(&Measure::most))});
  const bool hasTheWord = answer.conclusion.empty();
  if (hasTheWord) conclude(results, answer);
  if (std::ranges::any_of(results.points(),
                          [](const PointResult& point) { return !point.startUps.empty(); }) &&
      results.capture().isSweep()) {
    return;
  }
  if (!results.capture().isSweep()) {
    answer.plots.push_back(repeatsPlot(results.capture()));
    return;
  }
  answer.plots.push_back(results.plotted(
      {.key = "time", .title = "Time of a repeat", .method = kRepeatsMethod, .y = {"Time", Unit::Duration}},
      [](const PointResult& point) {
        return point.time ? std::optional(repeatsDatum(*point.time)) : std::nullopt;
      }));
  if (!hasTheWord) return;

  remarkOnQueries(results.capture(), answer);
  answer.table.push_back(results.column("speed_up", "Speed-up", Unit::Factor, [&](const PointResult& point) {
    const auto gain = speedUp(results, point);
    return gain ? std::optional(gain->median) : std::nullopt;
  }));
  if (results.numericAxis() == nullptr || results.baselineOf(results.points().front()) == nullptr) return;
  answer.plots.insert(answer.plots.end() - 1,
                      results.plotted({.key = "speed-up",
                                       .title = "Speed-up over " + baselineName(results),
                                       .method = "Ratio of the untraced medians, and of the extremes.",
                                       .y = {"Speed-up", Unit::Factor}},
                                      [&](const PointResult& point) {
                                        const auto gain = speedUp(results, point);
                                        return gain ? std::optional(repeatsDatum(*gain)) : std::nullopt;
                                      }));
}

}  // namespace overlapse::topic
