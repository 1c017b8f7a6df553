#pragma once

#include <QHBoxLayout>
#include <QToolButton>

#include "app/gui/support/icons.h"

namespace overlapse::gui {

class TimelineView;

/// The timeline with its overview, scroll bar and zoom buttons.
class TimelinePanel : public QWidget {
public:
  /// One of a pair leaves out the overview and the zoom buttons. Their actions are the panel's, in either
  /// case.
  enum class Role : std::uint8_t { Alone, OfAPair };

  /// `controls` go to the left of the zoom buttons.
  explicit TimelinePanel(const QList<QWidget*>& controls, Role role = Role::Alone);

  [[nodiscard]] TimelineView& timeline() const { return *timeline_; }

  /// At its right end.
  void addToBar(QWidget* control);

private:
  QToolButton* makeRowsButton();
  QAction* addZoomAction(const char* name, Glyph glyph, const QString& tip, const QList<QKeySequence>& keys);

  TimelineView* timeline_;
  QHBoxLayout* bar_;
};

}  // namespace overlapse::gui
