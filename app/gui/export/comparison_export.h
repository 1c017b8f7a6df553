#pragma once

#include "app/gui/export/picture_file.h"
#include "core/commands/comparing.h"

namespace overlapse::gui {

/// How two timelines lie.
struct PairLook {
  /// Absent for the first operation of each.
  std::optional<Both<Nanos>> zeros;
  /// From zero; absent for all of their work.
  std::optional<Interval> time;
};

/// Call it on the window's thread. The file's ending picks the format.
Writer prepareExport(const Compared& compared, const PairLook& look, const PictureOptions& options,
                     const fs::path& path);

}  // namespace overlapse::gui
