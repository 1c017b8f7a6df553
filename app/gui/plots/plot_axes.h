#pragma once

#include <qcustomplot.h>

#include "core/sweep/plot.h"
#include "core/timeline/palette.h"

namespace overlapse::gui {

/// Gives the axes their scales, ranges, ticks and colours. `keys` is the one for the plot's x. Bars lie on
/// their side, so that their names can be read.
void setUpAxes(const Plot& plot, const Palette& palette, QCPAxis& keys, QCPAxis& values);

}  // namespace overlapse::gui
