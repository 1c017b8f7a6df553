#include "core/timeline/viewport.h"

#include "core/base/units.h"

namespace overlapse {
namespace {

/// The smallest of 1, 2, 5, 10, 20, ... nanoseconds that is no less.
Nanos roundStep(Nanos least) {
  for (Nanos decade(1);; decade *= 10) {
    for (const int factor : {1, 2, 5}) {
      if (decade * factor >= least) return decade * factor;
    }
  }
}

}  // namespace

std::vector<Nanos> Viewport::columnEdges(std::size_t count) const {
  const auto columns = std::clamp<std::int64_t>(static_cast<std::int64_t>(count), 1, time.length().count());
  const Nanos whole = time.length() / columns;
  const Nanos rest = time.length() % columns;
  std::vector<Nanos> edges;
  edges.reserve(static_cast<std::size_t>(columns) + 1);
  for (std::int64_t i = 0; i <= columns; ++i) {
    edges.push_back(time.start + (whole * i) + (rest * i / columns));
  }
  return edges;
}

std::vector<Tick> ticksOf(const Viewport& viewport, Nanos origin) {
  constexpr double kPixelsPerLetter = 7;
  constexpr double kBetweenLabels = 48;
  const Nanos first = viewport.time.start - origin;
  const Nanos last = viewport.time.end - origin;
  const Nanos largest = std::max(abs(first), abs(last));
  const auto stepFor = [&](double pixels) {
    return roundStep(viewport.durationOf(std::min(pixels, viewport.width)));
  };
  const auto letters = static_cast<double>(formatOffset(largest, largest, stepFor(kBetweenLabels)).size());
  const Nanos step = stepFor((letters * kPixelsPerLetter) + kBetweenLabels);
  const Nanos minor = step % 5 == Nanos{} ? step / 5 : step;

  std::vector<Tick> ticks;
  for (Nanos offset = first / minor * minor; offset <= last; offset += minor) {
    if (offset < first) continue;
    ticks.push_back(
        {viewport.xOf(origin + offset), offset % step == Nanos{} ? formatOffset(offset, largest, step) : ""});
  }
  return ticks;
}

}  // namespace overlapse
