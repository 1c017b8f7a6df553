#pragma once

#include <QWidget>

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// NVTX ranges and profiler steps by name, with the statistics of each. A click makes one the part that is
/// judged.
QWidget* rangesPane(CaptureDocument& document);

}  // namespace overlapse::gui
