#pragma once

#include <QWidget>

#include "app/gui/editor/scenario_document.h"

namespace overlapse::gui {

/// The two sweeps and the variants, under a line on the points that they make.
QWidget* sweepForm(ScenarioDocument& document);

}  // namespace overlapse::gui
