#pragma once

#include <QWidget>

#include "app/gui/export/comparison_export.h"

namespace overlapse::gui {

/// A tab that is worked out from captures, and so has nothing to save.
class ReportPage : public QWidget {
public:
  ReportPage() {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
  }

  /// Of what it shows now.
  [[nodiscard]] virtual Writer prepareExport(const PictureOptions& options, const fs::path& path) const = 0;
};

}  // namespace overlapse::gui
