#pragma once

#include <QAction>
#include <QWidget>

namespace overlapse::gui {

/// What stands in for the timeline until there is a capture: what to do, and buttons that do it.
QWidget* welcomePage(const QList<QAction*>& actions);

void showKeys(QWidget* parent);
void showAbout(QWidget* parent);

}  // namespace overlapse::gui
