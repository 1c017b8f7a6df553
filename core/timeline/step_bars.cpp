#include "core/timeline/step_bars.h"

namespace overlapse {

std::vector<StepBar> stepBarsOf(const Steps& steps, double width) {
  constexpr double kNarrowest = 3;
  constexpr double kWidest = 40;
  constexpr double kLowest = 0.1;
  const std::size_t count =
      std::min(steps.all.size(), static_cast<std::size_t>(std::max(1.0, width / kNarrowest)));
  const double pitch = std::min(kWidest, width / static_cast<double>(count));
  const Nanos tallest = std::clamp(steps.spread.most, steps.spread.median * 3 / 2, steps.spread.median * 4);
  std::vector<StepBar> bars;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * steps.all.size() / count;
    const std::size_t last = (i + 1) * steps.all.size() / count;
    const auto own = std::span(steps.all).subspan(first, last - first);
    const auto longest =
        std::ranges::max_element(own, {}, [&](Interval step) { return steps.lengthOf(step); });
    bars.push_back({1 + (pitch * static_cast<double>(i)), pitch - (pitch > 8 ? 2 : 1),
                    std::clamp(ratio(steps.lengthOf(*longest), tallest), kLowest, 1.0),
                    first + static_cast<std::size_t>(longest - own.begin()), first, last});
  }
  return bars;
}

}  // namespace overlapse
