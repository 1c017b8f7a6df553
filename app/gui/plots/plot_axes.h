#pragma once

#include <qcustomplot.h>

#include "core/answer/plot.h"
#include "core/picture/palette.h"

namespace overlapse::gui {

/// Bars lie on their side, so that their names can be read.
inline bool liesSideways(const Plot& plot) {
  return !plot.categories.empty();
}

/// Gives the axes their scales, ranges, ticks and colours. `keys` is the one for the plot's x.
void setUpAxes(const Plot& plot, const Palette& palette, QCPAxis& keys, QCPAxis& values);

}  // namespace overlapse::gui
