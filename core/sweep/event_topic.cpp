#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/sweep/call_plots.h"
#include "core/sweep/topics.h"

namespace overlapse::topic {
namespace {

enum class Course : std::uint8_t { Flat, Unclear, Growing };

/// The live events as the batch ends, to two figures, so that near levels count together.
double liveEvents(const CallTimes::Batch& batch) {
  const double live = static_cast<double>(batch.level) + batch.calls;
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(live)) - 1));
  return std::round(live / unit) * unit;
}

struct Finding {
  std::optional<Course> course;
  std::string text;
};

/// The old error is that each create walks all live events. That would show as a straight line on linear
/// scales, above all over the last hundredfold of the range. Below that, caches and first allocations make
/// steps of their own.
Finding judge(const Plot::Series& series) {
  constexpr double kFittedRange = 100;
  const auto cost = [](const std::vector<double>& times) {
    return formatValue(Unit::Duration, measureOf(times)->median);
  };
  const auto live = [](double level) { return formatValue(Unit::Count, level); };
  const double most = series.data.back().x;
  std::vector<double> early;
  std::vector<double> x;
  std::vector<double> y;
  for (const Plot::Datum& datum : series.data) {
    (datum.x * kFittedRange < most ? early : y).push_back(datum.y);
    if (datum.x * kFittedRange >= most) x.push_back(datum.x);
  }
  const auto trend = trendOf(x, y);
  if (!trend || x.front() * 10 > most) {
    return {std::nullopt, fmt::format("{} a call with up to {} alive.", cost(y), live(most))};
  }
  // Flat means that a hundred times the events do not even double the cost.
  const double doubling = y.front() / (most - x.front());
  Course course = Course::Unclear;
  if (trend->slope + trend->margin <= doubling) course = Course::Flat;
  if (trend->slope - trend->margin > 0 && trend->slope > doubling) course = Course::Growing;
  return {course,
          fmt::format("{} a call from {} to {} alive{}; {}, at {:+.2f} ± {:.2f} ns for each 1,000.", cost(y),
                      live(x.front()), live(most),
                      early.empty() ? "" : fmt::format(" ({} with fewer)", cost(early)),
                      spellings("flat", "too noisy to tell", "growing").at(static_cast<std::size_t>(course)),
                      (std::round(trend->slope * 1e5) / 100) + 0.0, trend->margin * 1000)};
}

std::string_view verdict(Course course) {
  return spellings(
             "No: once there are many events, the cost of creating another is flat. The linear growth that "
             "was reported for early CUDA releases does not show here.",
             "No growth in the cost of creating an event is proven, but the noise is too large to rule it "
             "out. More repeats or values would narrow it.",
             "Yes: the cost of creating an event grows with the number alive. Reuse events instead of piling "
             "them up.")
      .at(static_cast<std::size_t>(course));
}

}  // namespace

void events(const Results& results, Answer& answer) {
  constexpr std::size_t kMostSentences = 6;
  Plot plot = callsByLevel(
      results, CallRole::CreateEvent,
      {.key = "event-cost", .title = "Creating an event", .x = {"Live events"}, .wide = true}, liveEvents);
  plot.method = "Median and quartiles of untraced batches of calls. Rings are outliers.";
  std::optional<Course> worst;
  std::vector<std::string> sentences;
  for (const Plot::Series& series : plot.series) {
    if (series.data.empty()) continue;
    const auto [course, text] = judge(series);
    worst = std::max(worst, course);
    if (sentences.size() < kMostSentences) {
      sentences.push_back(series.name.empty() ? "Creating an event takes " + text : about(series.name, text));
    }
  }
  if (worst) answer.conclusion.emplace_back(verdict(*worst));
  std::ranges::move(sentences, std::back_inserter(answer.conclusion));
  addCallColumns(results, CallRole::CreateEvent, "event_create", "Create", answer);
  answer.plots.push_back(std::move(plot));
  answer.plots.push_back(
      callHistogram(results, CallRole::CreateEvent, "event-histogram", "Distribution of the cost"));
}

}  // namespace overlapse::topic
