#pragma once

#include "app/gui/capture/capture_document.h"

class QWidget;

namespace overlapse::gui {

/// The document's stack, and the source of one of its frames: at first its site.
QWidget* sourcePane(CaptureDocument& document);

}  // namespace overlapse::gui
