#pragma once

#include <QWidget>

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// Why the part's work did not overlap: a card for each finding, with the way to it on the timeline and to
/// its fix.
QWidget* findingsPane(CaptureDocument& document);

}  // namespace overlapse::gui
