#pragma once

#include "app/gui/export/picture_file.h"
#include "core/compare/scoreboard.h"

namespace overlapse::gui {

/// Any thread may call it.
using Writer = std::function<void(const Watch&)>;

/// How two timelines lie.
struct PairLook {
  /// Absent for the first operation of each.
  std::optional<Both<Nanos>> zeros;
  /// From zero; absent for all of their work.
  std::optional<Interval> time;
};

// Call them on the window's thread. The file's ending picks .csv, .html, .pdf or else PNG.
Writer prepareExport(const std::shared_ptr<const Comparison>& comparison, const PairLook& look,
                     const PictureOptions& options, const fs::path& path);
Writer prepareExport(const Scoreboard& board, const PictureOptions& options, const fs::path& path);

}  // namespace overlapse::gui
