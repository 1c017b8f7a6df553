#pragma once

#include <QTableView>

#include "core/answer/answer.h"

namespace overlapse::gui {

/// A row for each point of a sweep, in the grid's order. It is as tall as its rows, for a page that scrolls.
QTableView* pointsTable(const Capture& capture, const Answer& answer);

}  // namespace overlapse::gui
