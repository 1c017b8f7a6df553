#include "core/timeline/navigation.h"

#include <utility>

namespace overlapse {
namespace {

constexpr Nanos kShortestView(200);
constexpr std::size_t kMostRemembered = 200;

Interval centredOn(Interval time, Nanos length) {
  const Nanos start = time.start + ((time.length() - length) / 2);
  return {start, start + length};
}

}  // namespace

Navigation::Navigation(Interval bounds)
    : bounds_{bounds.start, std::max(bounds.end, bounds.start + Nanos(1))}, view_(bounds_) {}

Nanos Navigation::allowedLength(Nanos wanted) const {
  return std::min(std::max(wanted, kShortestView), bounds_.length());
}

void Navigation::show(Interval time, Move move) {
  const Nanos length = allowedLength(time.length());
  const Nanos start = std::clamp(centredOn(time, length).start, bounds_.start, bounds_.end - length);
  if (move == Move::Begins) gestureRemembered_ = false;
  if (view_ == Interval{start, start + length}) return;
  if (!std::exchange(gestureRemembered_, true)) history_.push_back(view_);
  if (history_.size() > kMostRemembered) history_.erase(history_.begin());
  view_ = {start, start + length};
}

void Navigation::frame(Interval time) {
  show(centredOn(time, scaled(time.length(), 1.2)));
}

void Navigation::reveal(Interval time) {
  constexpr int kSmallestShare = 400;
  constexpr int kShareAfterZoom = 20;
  if (time.length() > Nanos{} && time.length() < view_.length() / kSmallestShare) {
    show(centredOn(time, time.length() * kShareAfterZoom));
  } else if (time.length() > view_.length()) {
    frame(time);
  } else if (time.clippedTo(view_) != time) {
    show(centredOn(time, view_.length()));
  }
}

void Navigation::zoom(double factor, Nanos anchor, Move move) {
  const Nanos length =
      allowedLength(scaled(view_.length(), std::min(1 / factor, ratio(bounds_.length(), view_.length()))));
  const Nanos start = anchor - scaled(length, ratio(anchor - view_.start, view_.length()));
  show({start, start + length}, move);
}

void Navigation::pan(Nanos by, Move move) {
  show({view_.start + by, view_.end + by}, move);
}

void Navigation::back() {
  if (history_.empty()) return;
  view_ = history_.back();
  history_.pop_back();
  gestureRemembered_ = false;
}

Navigation Navigation::shiftedBy(Nanos shift) const {
  Navigation shifted = *this;
  const auto move = [shift](Interval& time) { time = {time.start + shift, time.end + shift}; };
  move(shifted.bounds_);
  move(shifted.view_);
  std::ranges::for_each(shifted.history_, move);
  return shifted;
}

Interval openingView(const Capture& capture, const Part& part) {
  const Trace& trace = *part.trace;
  const Interval all{part.window.start, std::max(part.window.end, part.window.start + Nanos(1))};
  if (capture.scenario || part.operations.empty() || trace.extent.clippedTo(all) != trace.extent) return all;
  Interval work = trace.operations.time(part.operations.front());
  for (const Lane& lane : trace.operationLanes.lanes) {
    work.end = std::max(work.end, trace.operations.end[lane.last - 1]);
  }
  return centredOn(work, std::max(scaled(work.length(), 1.1), kShortestView)).clippedTo(all);
}

}  // namespace overlapse
