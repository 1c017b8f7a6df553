#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/base/interval.h"
#include "core/base/search.h"
#include "core/base/sort_runs.h"

namespace overlapse {

/// The length of the union of intervals that come in order of start. It keeps none of them.
struct UnionLength {
  Nanos length{};
  /// The latest end so far.
  Nanos reach = Nanos::min();

  void add(Interval time) {
    length += std::max(time.end, reach) - std::max(time.start, reach);
    reach = std::max(reach, time.end);
  }
};

/// The union itself. A search starts where the last one ended, so it is for one thread.
class IntervalUnion {
public:
  IntervalUnion() = default;

  /// Of intervals in any order.
  explicit IntervalUnion(std::vector<Interval> intervals) {
    sortRuns(intervals, &Interval::start);
    for (const Interval& interval : intervals) add(interval);
  }

  /// In order of start.
  void add(Interval interval) {
    if (interval.end <= interval.start) return;
    if (total_.reach < interval.start) appendTo(pieces_, interval);
    total_.add(interval);
    pieces_.back().end = total_.reach;
  }

  [[nodiscard]] Nanos length() const { return total_.length; }
  /// Sorted, and with a gap between any two.
  [[nodiscard]] const std::vector<Interval>& pieces() const { return pieces_; }

  /// The position of the first piece that ends after `instant`.
  [[nodiscard]] std::size_t pieceFrom(Nanos instant) const {
    hint_ =
        countLeading<Interval>(pieces_, hint_, [&](const Interval& piece) { return piece.end <= instant; });
    return hint_;
  }

  [[nodiscard]] bool contains(Nanos instant) const {
    const std::size_t piece = pieceFrom(instant);
    return piece < pieces_.size() && pieces_[piece].contains(instant);
  }

  /// Calls `visit` with each part of `interval` that is not covered.
  template <typename Visit>
  void forEachGapIn(Interval interval, const Visit& visit) const {
    for (std::size_t i = pieceFrom(interval.start); i < pieces_.size() && pieces_[i].start < interval.end;
         ++i) {
      if (interval.start < pieces_[i].start) visit(Interval{interval.start, pieces_[i].start});
      interval.start = pieces_[i].end;
    }
    if (interval.start < interval.end) visit(interval);
  }

private:
  UnionLength total_;
  std::vector<Interval> pieces_;
  mutable std::size_t hint_ = 0;
};

}  // namespace overlapse
