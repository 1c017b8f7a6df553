#include "core/timeline/picking.h"

#include <cmath>

namespace overlapse {
namespace {

constexpr double kReach = 5;

/// Lanes that only just overlap share their place.
std::vector<const Band*> bandsAt(const Layout& layout, double y) {
  const LayoutRow* row = layout.rowAt(y);
  if (row == nullptr || row->bands.empty()) return {};
  const auto distance = [&](const Band& band) { return std::abs(y - band.middle()) - (band.height / 2); };
  const Band& nearest = *std::ranges::min_element(row->bands, {}, distance);
  std::vector<const Band*> bands;
  if (row->kind == LayoutRow::Kind::Sms && distance(nearest) > kReach) return bands;
  for (const Band& band : row->bands) {
    if (band.top == nearest.top) bands.push_back(&band);
  }
  return bands;
}

}  // namespace

std::optional<Item> itemAt(const Scene& scene, double x, double y) {
  if (x < scene.viewport.left || x > scene.viewport.right()) return std::nullopt;
  const Nanos instant = scene.viewport.timeAt(x);
  std::optional<Item> nearest;
  Nanos least = scene.viewport.durationOf(kReach) + Nanos(1);
  for (const Band* band : bandsAt(scene.layout, y)) {
    const SpanTimes& times = scene.trace().times(band->kind);
    const Lane shown = rowsTouching(times, band->lane, scene.part->window);
    const Row next = rowsTouching(times, shown, {instant, instant + Nanos(1)}).last;
    for (Row row = std::max(next, shown.first + 1) - 1; row < std::min(next + 1, shown.last); ++row) {
      const Nanos distance = std::max({times.start[row] - instant, instant - times.end[row], Nanos{}});
      if (distance >= least) continue;
      least = distance;
      nearest = Item{band->kind, row};
    }
  }
  return nearest;
}

Nanos snappedTime(const Scene& scene, double x, double y) {
  const Viewport& viewport = scene.viewport;
  Nanos time = viewport.timeAt(std::clamp(x, viewport.left, viewport.right()));
  if (const auto item = itemAt(scene, x, y)) {
    const auto [start, end] = scene.trace().timeOf(*item);
    const Nanos edge = abs(start - time) <= abs(end - time) ? start : end;
    if (abs(edge - time) <= viewport.durationOf(kReach)) time = edge;
  }
  return time;
}

std::optional<Item> neighbourOf(const Scene& scene, Item item, bool backwards) {
  const Trace& trace = scene.trace();
  const Lane shown =
      rowsTouching(trace.times(item.kind), trace.lanes(item.kind).holding(item.row), scene.part->window);
  if (backwards ? item.row <= shown.first : item.row + 1 >= shown.last) return std::nullopt;
  return Item{item.kind, backwards ? item.row - 1 : item.row + 1};
}

}  // namespace overlapse
