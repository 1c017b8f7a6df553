#pragma once

#include <QMenu>

#include "core/timeline/layout.h"

namespace overlapse::gui {

class TimelineView;

/// Pinning, hiding and collapsing: of `row` if that is not null, and of all rows.
void fillRowMenu(QMenu& menu, TimelineView& timeline, const LayoutRow* row);

}  // namespace overlapse::gui
