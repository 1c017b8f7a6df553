#pragma once

#include <QHBoxLayout>
#include <QToolButton>

#include "app/gui/support/icons.h"

namespace overlapse::gui {

class TimelineView;

/// The timeline with its overview, scroll bar and zoom buttons.
class TimelinePanel : public QWidget {
public:
  /// `controls` go to the left of the zoom buttons.
  explicit TimelinePanel(const QList<QWidget*>& controls);

  [[nodiscard]] TimelineView& timeline() const { return *timeline_; }

private:
  QToolButton* makeRowsButton();
  QAction* addZoomAction(const char* name, Glyph glyph, const QString& tip, const QList<QKeySequence>& keys);

  TimelineView* timeline_;
  QHBoxLayout* bar_;
};

}  // namespace overlapse::gui
