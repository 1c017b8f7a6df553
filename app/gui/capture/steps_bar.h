#pragma once

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// A bar for each of the document's steps, as high as it took long, with buttons for the next and the
/// previous.
QWidget* stepsBar(CaptureDocument& document);

}  // namespace overlapse::gui
