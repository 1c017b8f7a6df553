#pragma once

#include <QPicture>

#include "app/gui/export/picture_file.h"
#include "core/answer/answer.h"

namespace overlapse::gui {

/// The answer's plots under the capture's title, platform and conclusion. Plots are widgets, so they are
/// recorded on the window's thread; the slow part, writing, can be left to any other.
class PlotsPicture {
public:
  PlotsPicture(const Capture& capture, const Answer& answer, const PictureOptions& options);

  void write(const fs::path& path) const;

private:
  QString title_;
  std::optional<PageSize> size_;
  QPicture recording_;
};

}  // namespace overlapse::gui
