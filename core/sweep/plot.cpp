#include "core/sweep/plot.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include <fmt/core.h>

namespace overlapse {

std::string formatValue(Unit unit, double value) {
  constexpr double kLargestWhole = 0x1p62;
  const auto whole = static_cast<std::uint64_t>(std::llround(std::min(std::abs(value), kLargestWhole)));
  switch (unit) {
    case Unit::Count: return formatCount(whole);
    case Unit::Bytes: return formatBytes(whole);
    case Unit::Duration: return formatDuration(Nanos(whole));
    case Unit::Share:
      return std::abs((value * 100) - std::round(value * 100)) < 1e-9 ? fmt::format("{:.0f}%", value * 100)
                                                                      : formatShare(value);
    case Unit::Factor:
      return value < 100 ? fmt::format("{:.{}f}×", value, value < 10 ? 2 : 1) : formatCount(whole) + "×";
    case Unit::Bandwidth: break;
  }
  return formatBandwidth(value);
}

std::string Plot::labelOf(const Datum& datum) const {
  if (!categories.empty()) return categories.at(static_cast<std::size_t>(datum.x));
  const std::string value = formatValue(x.unit, datum.x);
  return kind == Kind::Histogram ? fmt::format("{} to {}", value, formatValue(x.unit, datum.x * kBinFactor))
                                 : value;
}

std::vector<PlotCell> cellsOf(const std::vector<Plot>& plots) {
  std::vector<PlotCell> cells;
  for (int row = 0; cells.size() < plots.size(); ++row) {
    const std::size_t next = cells.size();
    const bool pair = next + 1 < plots.size() && !plots[next].wide && !plots[next + 1].wide;
    cells.push_back({row, 0, pair ? 1 : 2});
    if (pair) cells.push_back({row, 1, 1});
  }
  return cells;
}

Plot::Datum repeatsDatum(const Measure& measure) {
  return {.y = measure.median, .low = measure.least, .high = measure.most, .samples = measure.count};
}

Plot::Datum callsDatum(const std::vector<double>& nanos) {
  constexpr std::size_t kMostOutliers = 50;
  const Measure m = measureOf(nanos).value();
  Plot::Datum datum{.y = m.median, .low = m.low, .high = m.high, .samples = m.count};
  const double fence = std::max(2 * m.median, m.high + (3 * (m.high - m.low)));
  std::ranges::copy_if(nanos, std::back_inserter(datum.outliers),
                       [&](double value) { return value > fence; });
  std::ranges::sort(datum.outliers, std::greater());
  datum.outliers.resize(std::min(datum.outliers.size(), kMostOutliers));
  return datum;
}

std::vector<Plot::Datum> histogramOf(const std::vector<double>& nanos) {
  std::map<double, std::size_t> bins;
  for (const double value : nanos) ++bins[std::floor(10 * std::log10(std::max(value, 1.0)))];
  std::vector<Plot::Datum> data;
  data.reserve(bins.size());
  for (const auto& [bin, count] : bins) {
    const auto height = static_cast<double>(count);
    data.push_back({std::pow(10, bin / 10), height, height, height, count});
  }
  return data;
}

void chooseScales(Plot& plot) {
  constexpr double kWideForLines = 20;
  constexpr double kWideForBars = 100;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Plot::Series& series : plot.series) {
    for (const Plot::Datum& datum : series.data) {
      xs.push_back(datum.x);
      ys.insert(ys.end(), {datum.y, datum.outliers.empty() ? datum.y : datum.outliers.front()});
    }
  }
  const auto wide = [](const std::vector<double>& values, const Plot::Scale& scale, double factor) {
    if (values.empty() || scale.unit == Unit::Share) return false;
    const auto [least, most] = std::ranges::minmax(values);
    return least > 0 && most > least * factor;
  };
  // Values that double are evenly spaced only on such a scale, however few they are.
  constexpr double kWideForSweeps = 7;
  plot.x.logarithmic = plot.categories.empty() && wide(xs, plot.x, kWideForSweeps) &&
                       measureOf(xs)->median * 4 <= std::ranges::max(xs);
  plot.y.logarithmic = wide(ys, plot.y, plot.categories.empty() ? kWideForLines : kWideForBars);
}

}  // namespace overlapse
