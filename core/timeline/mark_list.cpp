#include "core/timeline/mark_list.h"

#include <cmath>

namespace overlapse {
namespace {

constexpr Row kMostMarks = 4000;
constexpr double kPixelsPerMark = 12;
constexpr double kSamePlace = 3;
constexpr std::size_t kMostArrows = 250;

}  // namespace

bool MarkLister::fill(DrawList::Strip& strip) {
  const Trace& trace = scene_->trace();
  const Viewport& viewport = scene_->viewport;
  const Band& band = *strip.band;
  const Lane rows = rowsTouching(trace.eventMarks, band.lane, viewport.time);
  const bool many = rows.last - rows.first > kMostMarks;

  std::map<std::pair<long, bool>, DrawList::Mark> groups;
  for (Row row = rows.first; row < rows.last;) {
    const Nanos time = trace.eventMarks.start[row];
    const double x = viewport.xOf(time);
    const bool isWait = waitsOnGpu(trace.syncs[trace.eventMarks.info[row].sync].kind);
    const DrawList::Mark mark{x, isWait, 0, scene_->colours.of(trace, {band.kind, row})};
    // Of many, all in one place are counted under the first one's sign, without a visit to each.
    const Interval place{time, time + viewport.durationOf(kSamePlace) + Nanos(1)};
    const Row next = many ? rowsTouching(trace.eventMarks, rows, place).last : row + 1;
    groups.try_emplace({std::lround(x / kSamePlace), isWait}, mark).first->second.count += next - row;
    if (static_cast<double>(groups.size()) * kPixelsPerMark > viewport.width) return false;
    row = next;
  }
  for (const auto& [place, mark] : groups) strip.marks.push_back(mark);
  if (many) return true;

  // The next wait beyond the right edge may be holding the stream already.
  for (Row row = rows.first; row < std::min(rows.last + 1, band.lane.last); ++row) {
    const EventMark& mark = trace.eventMarks.info[row];
    const double x = viewport.clampedXOf(trace.eventMarks.start[row]);
    if (const double since = viewport.clampedXOf(mark.reached); x - since >= 1) {
      strip.holds.push_back({since, x});
    }
    if (!mark.source || mark.source->stream == mark.stream || row == rows.last) continue;
    if (const Band* from = marksOf(mark.source->stream)) {
      arrows_.push_back({viewport.nearXOf(mark.source->time), from->middle(), x, band.middle()});
    }
  }
  return true;
}

std::vector<DrawList::Arrow> MarkLister::arrows() && {
  if (arrows_.size() > kMostArrows) arrows_.clear();
  return std::move(arrows_);
}

const Band* MarkLister::marksOf(StreamId stream) {
  const auto [known, isNew] = bands_.try_emplace(stream);
  const auto lanes = scene_->trace().eventMarkLanes.ofTrack(number(stream));
  if (isNew && !lanes.empty()) {
    known->second = scene_->layout.bandOf({SpanKind::EventMark, lanes.front().first});
  }
  return known->second;
}

}  // namespace overlapse
