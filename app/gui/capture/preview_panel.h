#pragma once

#include "app/gui/capture/what_if.h"

namespace overlapse::gui {

class TimelineView;

/// The predicted timeline, which moves with the measured one. It is hidden while no fix is previewed.
QWidget* previewPanel(CaptureDocument& document, WhatIf& whatIf, TimelineView& measured);

}  // namespace overlapse::gui
