#include "core/sweep/point_rows.h"

#include <algorithm>

namespace overlapse {

TextTable pointRowsOf(const Capture& capture, const Answer& answer) {
  const SweepGrid& grid = capture.grid;
  TextTable rows;
  rows.cells.resize(grid.size() + 1);
  const auto addColumn = [&](std::string heading, bool words, const auto& cellOf) {
    rows.holdsWords.push_back(words);
    rows.cells[0].push_back(std::move(heading));
    for (std::size_t point = 0; point < grid.size(); ++point) rows.cells[point + 1].push_back(cellOf(point));
  };
  addColumn("Point", false, [](std::size_t point) { return std::to_string(point + 1); });
  for (std::size_t i = 0; i < grid.axes.size(); ++i) {
    const Axis& axis = grid.axes[i];
    addColumn(printable(axis.label), axis.quantity == Quantity::None,
              [&](std::size_t point) { return axis.shown(grid.placeOf(point)[i]); });
  }
  for (const Answer::Column& column : answer.table) {
    addColumn(column.label, false, [&](std::size_t point) {
      return column.cells[point] ? formatValue(column.unit, *column.cells[point]) : "–";
    });
  }
  if (!std::ranges::all_of(capture.points, &std::string::empty, &SweepPoint::obstacle)) {
    addColumn("Not done", true, [&](std::size_t point) { return printable(capture.points[point].obstacle); });
  }
  return rows;
}

}  // namespace overlapse
