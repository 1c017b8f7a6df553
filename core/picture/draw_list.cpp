#include "core/picture/draw_list.h"

#include <cmath>
#include <map>

namespace overlapse {
namespace {

constexpr double kNarrowestBox = 4;
/// Keeps a column visible however little of it is busy.
constexpr double kFaintest = 0.5;
constexpr Row kMostMarks = 4000;
constexpr double kPixelsPerMark = 12;
constexpr std::size_t kMostArrows = 250;

class Builder {
public:
  Builder(const Scene& scene, double pixelRatio)
      : scene_(&scene),
        trace_(&scene.trace()),
        edges_(scene.viewport.columnEdges(
            static_cast<std::size_t>(std::lround(scene.viewport.width * pixelRatio)))),
        narrowestBox_(std::max(scene.viewport.durationOf(kNarrowestBox), edges_[1] - edges_[0] + Nanos(2))) {}

  DrawList build(double top, double bottom) && {
    const auto isVisible = [&](const auto& thing) {
      return thing.top < bottom && thing.top + thing.height > top;
    };
    for (const LayoutRow& row : scene_->layout.rows) {
      if (!isVisible(row)) continue;
      for (const Band& band : row.bands) {
        if (isVisible(band)) addStrip(band);
      }
      if (row.kind == LayoutRow::Kind::Concurrency) addConcurrency(row);
    }
    if (list_.arrows.size() > kMostArrows) list_.arrows.clear();
    return std::move(list_);
  }

private:
  const LaneColumns& columnsOf(SpanKind kind, Lane lane) {
    return searched_.try_emplace({kind, lane.first}, *trace_, kind, lane, edges_).first->second;
  }

  [[nodiscard]] double xOf(Nanos instant) const {
    const Viewport& viewport = scene_->viewport;
    return viewport.xOf(std::clamp(instant, viewport.time.start, viewport.time.end));
  }

  void addConcurrency(const LayoutRow& row) {
    Load load(edges_.size() - 1);
    for (const Lane& lane : row.summed) load.add(*trace_, columnsOf(SpanKind::Operation, lane), edges_);
    list_.concurrency.push_back({&row, std::move(load)});
  }

  void addStrip(const Band& band) {
    DrawList::Strip& strip = list_.strips.emplace_back(DrawList::Strip{&band});
    if (band.kind == SpanKind::EventMark && addMarks(strip)) return;
    const LaneColumns& columns = columnsOf(band.kind, band.lane);
    const SpanTimes& times = trace_->times(band.kind);

    // Finding the colours is kept out of this loop, whose branches would stop their cache misses overlapping.
    struct Narrow {
      std::size_t column;
      Row row;
      Nanos busy;
    };
    std::vector<Narrow> narrow;
    for (std::size_t i = 0; i + 1 < edges_.size(); ++i) {
      Row first = columns.first(i);
      Row last = columns.last(i);
      Nanos busy = columns.busy(i);
      // A wide span is longer than a column, so it hangs over the column's left edge or its right.
      const auto takeIfWide = [&](Row row) {
        const Interval time = times.time(row);
        if (time.length() < narrowestBox_) return false;
        busy -= time.clippedTo({edges_[i], edges_[i + 1]}).length();
        const Item item{band.kind, row};
        if (strip.boxes.empty() || strip.boxes.back().item != item) {
          strip.boxes.push_back({item, xOf(time.start), xOf(time.end), scene_->colours.of(*trace_, item)});
        }
        return true;
      };
      if (columns.overhang(i) > Nanos{} && takeIfWide(first)) ++first;
      if (first < last && columns.overhang(i + 1) > Nanos{} && takeIfWide(last - 1)) --last;
      if (first < last) narrow.push_back({i, last - 1, busy});
    }

    if (!narrow.empty()) strip.columns.resize(edges_.size() - 1);
    for (const auto& [column, row, busy] : narrow) {
      const double share =
          band.kind == SpanKind::EventMark ? 1 : ratio(busy, edges_[column + 1] - edges_[column]);
      strip.columns[column] =
          withAlpha(scene_->colours.of(*trace_, {band.kind, row}), kFaintest + ((1 - kFaintest) * share));
    }
  }

  /// Returns false, having added nothing, if there are too many to tell apart.
  bool addMarks(DrawList::Strip& strip) {
    const Band& band = *strip.band;
    const Viewport& viewport = scene_->viewport;
    const Lane rows = rowsTouching(trace_->eventMarks, band.lane, viewport.time);
    if (rows.last - rows.first > kMostMarks) return false;

    std::map<std::pair<long, bool>, DrawList::Mark> groups;
    for (Row row = rows.first; row < rows.last; ++row) {
      const double x = xOf(trace_->eventMarks.start[row]);
      const bool isWait = trace_->syncs[trace_->eventMarks.info[row].sync].kind == SyncKind::StreamWaitEvent;
      const Colour fill = scene_->colours.of(*trace_, {band.kind, row});
      ++groups.try_emplace({std::lround(x / 3), isWait}, DrawList::Mark{x, isWait, 0, fill})
            .first->second.count;
    }
    if (static_cast<double>(groups.size()) * kPixelsPerMark > viewport.width) return false;
    for (const auto& [place, mark] : groups) strip.marks.push_back(mark);

    // The next wait beyond the right edge may be holding the stream already.
    for (Row row = rows.first; row < std::min(rows.last + 1, band.lane.last); ++row) {
      const EventMark& mark = trace_->eventMarks.info[row];
      const double x = xOf(trace_->eventMarks.start[row]);
      if (x - xOf(mark.reached) >= 1) strip.holds.push_back({xOf(mark.reached), x});
      const Band* from = mark.source && mark.source->stream != mark.stream && row < rows.last
                             ? marksOf(mark.source->stream)
                             : nullptr;
      if (from != nullptr) {
        const double fromX = std::max(viewport.xOf(mark.source->time), viewport.left - (8 * viewport.width));
        list_.arrows.push_back({fromX, from->middle(), x, band.middle()});
      }
    }
    return true;
  }

  const Band* marksOf(StreamId stream) {
    const auto [known, isNew] = markBands_.try_emplace(stream);
    const auto lanes = trace_->eventMarkLanes.ofTrack(number(stream));
    if (isNew && !lanes.empty())
      known->second = scene_->layout.bandOf({SpanKind::EventMark, lanes.front().first});
    return known->second;
  }

  const Scene* scene_;
  const Trace* trace_;
  std::vector<Nanos> edges_;
  Nanos narrowestBox_;
  std::map<std::pair<SpanKind, Row>, LaneColumns> searched_;
  std::map<StreamId, const Band*> markBands_;
  DrawList list_;
};

}  // namespace

DrawList drawListOf(const Scene& scene, double top, double bottom, double pixelRatio) {
  return Builder(scene, pixelRatio).build(top, bottom);
}

}  // namespace overlapse
