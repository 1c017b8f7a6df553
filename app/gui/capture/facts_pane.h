#pragma once

#include <QWidget>

#include "core/trace/capture.h"

namespace overlapse::gui {

/// Where and how the capture was made, and the times of its repeats.
QWidget* factsPane(const Capture& capture);

}  // namespace overlapse::gui
