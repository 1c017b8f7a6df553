#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/gui/export/picture.h"
#include "core/output/csv_export.h"
#include "core/sweep/answer.h"

namespace overlapse::gui {

/// What there is to export from.
struct ExportSource {
  std::shared_ptr<const Capture> whole;
  std::shared_ptr<const Answer> answer;
  /// The point that is open, and the report on its whole part.
  std::shared_ptr<const Capture> point;
  std::shared_ptr<const Report> report;
  std::optional<RowChoices> rows;
  /// Of the open point, from 1; absent while the plots are shown.
  std::optional<std::size_t> number;
};

struct ExportRequest {
  enum class Content : std::uint8_t {
    Timeline,
    Page,
    Table,
    ChromeTrace,
    PlotsPicture,
    PlotsTable,
    PointsTable,
    Code
  };

  struct Stretch {
    Interval time;
    std::string label;
  };

  Content content = Content::Timeline;
  CsvTable table = CsvTable::Operations;
  PictureOptions picture;
  /// Absent for the whole part.
  std::optional<Stretch> stretch;
  /// Absent for all plots.
  std::optional<std::string> plot;
  fs::path path;
};

/// Call it on the window's thread. Any thread may then call what it returns, which writes the file.
std::function<void(const Watch&)> prepareExport(const ExportRequest& request, const ExportSource& source);

}  // namespace overlapse::gui
