#include "core/sweep/measure.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace overlapse {
namespace {

/// Student's t for 97.5%. Beyond the table it is within 1% of this form.
double criticalValue(std::size_t degreesOfFreedom) {
  constexpr std::array kExact{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
  return degreesOfFreedom <= kExact.size() ? kExact.at(degreesOfFreedom - 1)
                                           : 1.96 + (2.6 / static_cast<double>(degreesOfFreedom));
}

}  // namespace

std::optional<Measure> measureOf(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const std::size_t n = values.size();
  return Measure{
      n, values.front(), values[n / 4], values[(n - 1) / 2], values[n - 1 - (n / 4)], values.back()};
}

bool differs(const Measure& a, const Measure& b) {
  constexpr double kLeastDifference = 0.03;
  const double gap = std::abs(a.median - b.median);
  const bool beyondSpread =
      a.most < b.least || b.most < a.least || gap > 3 * std::max(a.high - a.low, b.high - b.low);
  return beyondSpread && gap > kLeastDifference * std::min(a.median, b.median);
}

std::optional<Trend> trendOf(std::span<const double> x, std::span<const double> y) {
  if (x.size() < 3) return std::nullopt;
  const auto n = static_cast<double>(x.size());
  const double meanX = std::accumulate(x.begin(), x.end(), 0.0) / n;
  const double meanY = std::accumulate(y.begin(), y.end(), 0.0) / n;
  double xx = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - meanX) * (x[i] - meanX);
    xy += (x[i] - meanX) * (y[i] - meanY);
  }
  if (xx == 0) return std::nullopt;
  Trend trend{meanY - (xy / xx * meanX), xy / xx};
  double squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    squares += std::pow(y[i] - trend.intercept - (trend.slope * x[i]), 2);
  }
  trend.margin = criticalValue(x.size() - 2) * std::sqrt(squares / (n - 2) / xx);
  return trend;
}

}  // namespace overlapse
