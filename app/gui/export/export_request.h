#pragma once

#include <optional>
#include <string>
#include <variant>

#include "app/gui/export/picture.h"
#include "core/formats/csv_export.h"

namespace overlapse::gui {

struct ExportRequest {
  struct Stretch {
    Interval time;
    std::string label;
  };

  std::variant<PictureOptions, CsvTable> content;
  /// Absent for the whole part.
  std::optional<Stretch> stretch;
  fs::path path;
};

/// `report` is on the whole part. Any thread may call it.
void carryOut(const ExportRequest& request, const Capture& capture, const Report& report, const Watch& watch);

}  // namespace overlapse::gui
