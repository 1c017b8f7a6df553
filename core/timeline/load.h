#pragma once

#include <span>
#include <vector>

#include "core/trace/trace.h"

namespace overlapse {

/// One lane seen through columns of pixels. It costs one search a column, however many rows the lane has.
class LaneColumns {
public:
  LaneColumns(const Trace& trace, SpanKind kind, Lane lane, std::span<const Nanos> edges);

  /// The rows that touch a column.
  [[nodiscard]] Row first(std::size_t column) const {
    return next_[column] - (overhang_[column] > Nanos{} ? 1 : 0);
  }
  [[nodiscard]] Row last(std::size_t column) const { return next_[column + 1]; }

  /// The length of the span that began before an edge and reaches past it; zero if there is none.
  [[nodiscard]] Nanos lengthAcross(std::size_t edge) const {
    return length_[edge] * static_cast<int>(overhang_[edge] > Nanos{});
  }

  /// Exactly how long the lane is busy within a column.
  [[nodiscard]] Nanos busy(std::size_t column) const { return busyBefore_[column + 1] - busyBefore_[column]; }

  /// For a lane of operations: the time spent in kernels before each edge.
  [[nodiscard]] std::vector<Nanos> kernelTimeBefore(const Trace& trace) const;

private:
  Lane lane_;
  std::vector<Row> next_;  ///< For each edge, the first row that starts at or after it.
  std::vector<Nanos> length_;
  std::vector<Nanos> overhang_;
  std::vector<Nanos> busyBefore_;
};

/// For each column, the mean number of kernels running, and of operations of any kind.
struct Load {
  std::vector<float> kernels;
  std::vector<float> all;

  explicit Load(std::size_t columns = 0) : kernels(columns), all(columns) {}

  void add(const Trace& trace, const LaneColumns& lane, std::span<const Nanos> edges);
  /// Likewise, at a cost that follows the rows. A stream can have thousands of lanes with a row or two each.
  void addShortLanes(const Trace& trace, std::span<const Lane> lanes, std::span<const Nanos> edges);
  /// The highest column, rounded up; at least 1.
  [[nodiscard]] int scale() const;
};

constexpr bool isShort(Lane lane) {
  return lane.last - lane.first <= 64;
}

Load operator+(Load a, const Load& b);

Load loadOf(const Trace& trace, std::span<const Lane> lanes, std::span<const Nanos> edges);

}  // namespace overlapse
