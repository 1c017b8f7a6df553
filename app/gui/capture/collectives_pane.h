#pragma once

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// The communication kernels by name, group and size. A click goes to the longest.
QWidget* collectivesPane(CaptureDocument& document);

}  // namespace overlapse::gui
