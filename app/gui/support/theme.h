#pragma once

#include "core/timeline/palette.h"

namespace overlapse::gui {

/// Restyles the whole application. Widgets that paint themselves get QEvent::PaletteChange.
void applyTheme(Theme theme);

/// Before the first applyTheme, the one closer to the desktop's.
Theme currentTheme();

inline const Palette& currentPalette() {
  return paletteOf(currentTheme());
}

}  // namespace overlapse::gui
