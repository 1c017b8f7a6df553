#pragma once

#include "app/gui/capture/capture_document.h"

class QWidget;

namespace overlapse::gui {

/// GPU time, idle time and syncs by line, operator or module, as a tree.
QWidget* breakdownPane(CaptureDocument& document);

}  // namespace overlapse::gui
