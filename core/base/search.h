#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>

namespace overlapse {

/// How many of `values` are `before`, which all come first. The search widens from `guess`, so it costs by
/// how wrong that is and not by how many values there are.
template <typename Value, std::predicate<const Value&> Before>
std::size_t countLeading(std::span<const Value> values, std::size_t guess, Before before) {
  std::size_t low = std::min(guess, values.size());
  std::size_t high = low;
  for (std::size_t step = 1; low > 0 && !before(values[low - 1]); step *= 2) {
    high = low - 1;
    low -= std::min(low, step);
  }
  for (std::size_t step = 1; high < values.size() && before(values[high]); step *= 2) {
    low = high + 1;
    high = std::min(values.size(), high + step);
  }
  const auto between = values.subspan(low, high - low);
  return low + static_cast<std::size_t>(std::ranges::partition_point(between, before) - between.begin());
}

}  // namespace overlapse
