#include "kernels/tracer/recorded_time.h"

#include "core/base/text.h"

namespace overlapse::tracer {

Interval RecordedTime::stretch() {
  const std::scoped_lock lock(mutex_);
  return stretch_;
}

bool RecordedTime::counts(std::string_view name) const {
  return trigger_ && trigger_->range && (name == *trigger_->range || fitsPattern(name, *trigger_->range));
}

void RecordedTime::rangeBegins(std::string_view name, Nanos now) {
  if (!counts(name)) return;
  const std::scoped_lock lock(mutex_);
  if (++begun_ != trigger_->nth) return;
  stretch_.start = now;
  changed_ = true;
}

void RecordedTime::rangeEnds(std::string_view name, Interval time) {
  if (!counts(name)) return;
  const std::scoped_lock lock(mutex_);
  if (time.start < stretch_.start || ++ended_ != trigger_->count) return;
  stretch_.end = time.end;
  changed_ = true;
}

void RecordedTime::profilerSwitches(bool on, Nanos now) {
  const std::scoped_lock lock(mutex_);
  if (!followsProfilerCalls() || stretch_.contains(now) == on) return;
  stretch_ = on ? Interval{now, Nanos::max()} : Interval{stretch_.start, now};
  changed_ = true;
}

}  // namespace overlapse::tracer
