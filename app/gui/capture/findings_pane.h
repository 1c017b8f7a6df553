#pragma once

#include <QWidget>

#include "app/gui/capture/what_if.h"

namespace overlapse::gui {

/// Why the part's work did not overlap: a card for each finding, with the way to it on the timeline and to
/// its fix.
QWidget* findingsPane(CaptureDocument& document, WhatIf& whatIf);

}  // namespace overlapse::gui
