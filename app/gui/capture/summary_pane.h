#pragma once

#include <QWidget>

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// Counts and times by name, for operations and for calls, under a line on events. A click on a name goes
/// to its longest instance.
QWidget* summaryPane(CaptureDocument& document);

}  // namespace overlapse::gui
