#pragma once

#include <QWidget>

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// The headline figures of the document's report, a row for each device. Each value is a label named as
/// its figure is.
QWidget* figureTiles(CaptureDocument& document);

}  // namespace overlapse::gui
