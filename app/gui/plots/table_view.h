#pragma once

#include <QTableView>

#include "core/base/text_table.h"

namespace overlapse::gui {

/// As tall as its rows, for a page that scrolls as a whole.
QTableView* tableView(const TextTable& rows, const QString& name);

}  // namespace overlapse::gui
