#pragma once

#include <QWidget>

#include "app/gui/capture/capture_document.h"

namespace overlapse::gui {

/// A bar for the GPU and one for the host, each divided into the parts of the step that is shown. It hides
/// where there are none.
QWidget* stepPartsBar(CaptureDocument& document);

}  // namespace overlapse::gui
