#pragma once

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// A map of the time that each rank of a job lost in each step. A click goes to that rank and step.
QWidget* ranksPane(CaptureDocument& document);

}  // namespace overlapse::gui
