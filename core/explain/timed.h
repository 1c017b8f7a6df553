#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/columns.h"
#include "core/base/interval.h"
#include "core/base/search.h"

// Lists in order of time, for a sweep that asks about one instant after another.
namespace overlapse::explain {

/// Its entries have a `time`. A search starts where the last one ended, so its cost does not grow with the
/// list. For one thread.
template <typename Entry>
class Timed {
public:
  std::vector<Entry> entries;

  /// How many lie before `instant`.
  [[nodiscard]] std::size_t countBefore(Nanos instant) const {
    hint_ = countLeading<Entry>(entries, hint_, [&](const Entry& entry) { return entry.time < instant; });
    return hint_;
  }

  /// Null if there is none.
  [[nodiscard]] const Entry* lastBefore(Nanos instant) const {
    const std::size_t count = countBefore(instant);
    return count == 0 ? nullptr : &entries[count - 1];
  }

  /// For entries that are a few sorted runs, it costs a pass for each doubling of those.
  void sort() {
    const auto earlier = [](const Entry& a, const Entry& b) { return a.time < b.time; };
    std::vector<Entry> merged;
    while (!std::ranges::is_sorted(entries, earlier)) {
      reserveColumn(merged, entries.size());
      merged.resize(entries.size());
      auto out = merged.begin();
      for (auto first = entries.begin(); first != entries.end();) {
        const auto middle = std::is_sorted_until(first, entries.end(), earlier);
        const auto last = std::is_sorted_until(middle, entries.end(), earlier);
        out = std::merge(first, middle, middle, last, out, earlier);
        first = last;
      }
      entries.swap(merged);
    }
  }

private:
  mutable std::size_t hint_ = 0;
};

/// A union of intervals.
class Cover {
public:
  /// In order of start.
  void add(Interval interval) {
    auto& all = pieces_.entries;
    if (interval.end <= interval.start) return;
    if (all.empty() || all.back().end < interval.start) appendTo(all, {interval.start, interval.end});
    all.back().end = std::max(all.back().end, interval.end);
  }

  [[nodiscard]] Nanos length() const {
    Nanos sum{};
    for (const Piece& piece : pieces_.entries) sum += piece.end - piece.time;
    return sum;
  }

  /// Calls `visit` with each part of `interval` that is not covered.
  template <typename Visit>
  void forEachGapIn(Interval interval, const Visit& visit) const {
    const auto& all = pieces_.entries;
    for (std::size_t i = std::max<std::size_t>(pieces_.countBefore(interval.start), 1) - 1;
         i < all.size() && all[i].time < interval.end; ++i) {
      if (interval.start < all[i].time) visit(Interval{interval.start, all[i].time});
      interval.start = std::max(interval.start, all[i].end);
    }
    if (interval.start < interval.end) visit(interval);
  }

private:
  struct Piece {
    Nanos time;
    Nanos end;
  };

  Timed<Piece> pieces_;
};

/// Of intervals in any order.
inline Cover coverOf(std::vector<Interval> intervals) {
  struct Entry {
    Nanos time;
    Nanos end;
  };
  Timed<Entry> sorted;
  reserveColumn(sorted.entries, intervals.size());
  for (const Interval& interval : std::exchange(intervals, {})) {
    sorted.entries.push_back({interval.start, interval.end});
  }
  sorted.sort();
  Cover cover;
  for (const auto& [start, end] : sorted.entries) cover.add({start, end});
  return cover;
}

}  // namespace overlapse::explain
