#pragma once

#include <optional>

#include <QString>

#include "core/analysis/report.h"
#include "core/base/files.h"
#include "core/picture/palette.h"

namespace overlapse::gui {

inline constexpr int kSmallestPicture = 200;
inline constexpr int kLargestPicture = 16384;

struct PictureOptions {
  int width = 1600;
  /// Absent to take the height that the rows need.
  std::optional<int> height;
  Theme theme = Theme::Light;
};

/// Sets the size from "1600x900" or "1600". Throws InputError.
void parsePictureSize(const QString& text, PictureOptions& options);

/// Writes the report's timeline with its title, platform, figures and legend, as PDF if the name ends so
/// and else as PNG. It uses no widget, so any thread may call it.
void exportPicture(const Capture& capture, const Report& report, const PictureOptions& options,
                   const fs::path& path);

}  // namespace overlapse::gui
