#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace overlapse {

/// Repeated measurements of one thing. Each figure is one that was measured.
struct Measure {
  std::size_t count = 0;
  double least = 0;
  double low = 0;  ///< The lower quartile; of fewer than four values, the least.
  double median = 0;
  double high = 0;
  double most = 0;
};

std::optional<Measure> measureOf(std::vector<double> values);

/// Whether the medians are more than 3% apart, and that beyond the spread: either the two ranges do not meet
/// or, since one stray value can make them, the medians are three times as far apart as the wider middle half
/// is wide.
bool differs(const Measure& a, const Measure& b);

/// The least-squares line through some points.
struct Trend {
  double intercept = 0;
  double slope = 0;
  /// Half the width of the slope's 95% confidence interval.
  double margin = 0;
};

/// Nothing for fewer than three points, or if all have the same x.
std::optional<Trend> trendOf(std::span<const double> x, std::span<const double> y);

}  // namespace overlapse
