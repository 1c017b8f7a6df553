#include "core/output/answer_output.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/output/csv_export.h"

namespace overlapse {
namespace {

std::string obstacleOf(const Capture& capture, std::size_t point) {
  return capture.isSweep() ? capture.points[point].obstacle : "";
}

/// Numbers as numbers, so that they can be sorted and plotted.
Json valueOf(const Axis& axis, std::size_t position) {
  const std::string& text = axis.values[position];
  return axis.quantity == Quantity::None ? Json(text) : Json(parseQuantity(axis.quantity, text));
}

}  // namespace

Json sweepJson(const Capture& capture, const Answer& answer) {
  const SweepGrid& grid = capture.grid;
  Json json{{"axes", toJson(grid)}, {"points", Json::array()}};
  for (std::size_t point = 0; point < grid.size(); ++point) {
    const std::string obstacle = obstacleOf(capture, point);
    Json entry{{"point", point + 1},
               {"label", grid.labelOf(point)},
               {"values", Json::array()},
               {"obstacle", obstacle.empty() ? Json() : Json(obstacle)}};
    const auto place = grid.placeOf(point);
    for (std::size_t i = 0; i < grid.axes.size(); ++i) {
      entry["values"].push_back(valueOf(grid.axes[i], place[i]));
    }
    for (const Answer::Column& column : answer.table) {
      entry[column.fullKey()] = column.cells[point] ? Json(*column.cells[point]) : Json();
    }
    json["points"].push_back(std::move(entry));
  }
  return json;
}

std::string pointsCsv(const Capture& capture, const Answer& answer) {
  const SweepGrid& grid = capture.grid;
  std::vector<std::string> cells{"point"};
  for (const Axis& axis : grid.axes) cells.push_back(axis.key.empty() ? "variant" : csvText(axis.key));
  for (const Answer::Column& column : answer.table) cells.push_back(column.fullKey());
  cells.emplace_back("obstacle");
  std::string text = csvRow(cells);
  for (std::size_t point = 0; point < grid.size(); ++point) {
    cells = {std::to_string(point + 1)};
    const auto place = grid.placeOf(point);
    for (std::size_t i = 0; i < grid.axes.size(); ++i) {
      const Json value = valueOf(grid.axes[i], place[i]);
      cells.push_back(value.is_string() ? csvText(value.get<std::string>()) : value.dump());
    }
    for (const Answer::Column& column : answer.table) {
      cells.push_back(column.cells[point] ? csvNumber(*column.cells[point]) : "");
    }
    cells.push_back(csvText(obstacleOf(capture, point)));
    text += csvRow(cells);
  }
  return text;
}

std::string plotsCsv(const Answer& answer) {
  std::string text =
      "plot,series,x_label,x,x_unit,y,y_low,y_high,y_unit,samples,outliers,largest_outlier,point\r\n";
  for (const Plot& plot : answer.plots) {
    const bool numeric = plot.categories.empty();
    for (const Plot::Series& series : plot.series) {
      for (const Plot::Datum& d : series.data) {
        text += csvRow({plot.key, csvText(series.name), csvText(plot.labelOf(d)),
                        numeric ? csvNumber(d.x) : "", std::string(numeric ? spell(plot.x.unit) : ""),
                        csvNumber(d.y), csvNumber(d.low), csvNumber(d.high), std::string(spell(plot.y.unit)),
                        std::to_string(d.samples), std::to_string(d.outliers.size()),
                        d.outliers.empty() ? "" : csvNumber(d.outliers.front()),
                        d.point ? std::to_string(*d.point + 1) : ""});
      }
    }
  }
  return text;
}

}  // namespace overlapse
