#pragma once

#include <QWidget>

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// The operations of the report that match the search, sortable, and selected together with the timeline.
QWidget* operationsPane(CaptureDocument& document);

}  // namespace overlapse::gui
