#pragma once

#include <vector>

#include "core/base/columns.h"
#include "core/base/interval.h"
#include "core/trace/ids.h"

namespace overlapse {

/// The time columns of a table. They stand apart so that a search reads nothing else.
struct SpanTimes {
  std::vector<Nanos> start;
  std::vector<Nanos> end;

  [[nodiscard]] Row size() const { return static_cast<Row>(start.size()); }
  [[nodiscard]] Interval time(Row row) const { return {start[row], end[row]}; }
};

/// Things that take time: 16 bytes a row, plus `Info`.
template <typename Info>
struct Spans : SpanTimes {
  std::vector<Info> info;

  void add(Interval when, const Info& what) {
    appendTo(start, when.start);
    appendTo(end, when.end);
    appendTo(info, what);
  }

  void reserve(std::size_t rows) {
    reserveColumn(start, rows);
    reserveColumn(end, rows);
    reserveColumn(info, rows);
  }

  void clear() {
    start.clear();
    end.clear();
    info.clear();
  }
};

}  // namespace overlapse
