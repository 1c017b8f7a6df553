#include "app/gui/timeline/timeline_panel.h"

#include <QAction>
#include <QScrollBar>

#include "app/gui/support/widgets.h"
#include "app/gui/timeline/overview_strip.h"
#include "app/gui/timeline/row_menu.h"
#include "app/gui/timeline/timeline_view.h"

namespace overlapse::gui {
namespace {

constexpr double kZoomStep = 1.6;

}  // namespace

TimelinePanel::TimelinePanel(const QList<QWidget*>& controls, Role role)
    : timeline_(new TimelineView), bar_(boxOf<QHBoxLayout>(nullptr, {12, 2, 12, 4}, 2)) {
  for (QWidget* control : controls) {
    bar_->addWidget(control, role == Role::Alone ? 0 : 100);
    bar_->addSpacing(6);
  }
  bar_->addStretch(1);
  QToolButton* rows = makeRowsButton();
  bar_->addWidget(rows);

  QAction* back = addZoomAction("back", Glyph::Back, "Back to the previous view",
                                {Qt::Key_Backspace, Qt::ALT | Qt::Key_Left});
  connect(back, &QAction::triggered, this, [this] { timeline_->navigate(&Navigation::back); });
  connect(addZoomAction("zoomOut", Glyph::ZoomOut, "Zoom out", {Qt::Key_Minus, Qt::Key_S}),
          &QAction::triggered, this, [this] { timeline_->zoomBy(1 / kZoomStep); });
  connect(addZoomAction("zoomIn", Glyph::ZoomIn, "Zoom in", {Qt::Key_Plus, Qt::Key_Equal, Qt::Key_W}),
          &QAction::triggered, this, [this] { timeline_->zoomBy(kZoomStep); });
  connect(addZoomAction("frame", Glyph::Frame, "Zoom to the selection", {Qt::Key_Z}), &QAction::triggered,
          timeline_, &TimelineView::frameSelection);
  connect(addZoomAction("fit", Glyph::Fit, "Fit everything", {Qt::Key_F, Qt::Key_Home}), &QAction::triggered,
          this, [this] { timeline_->navigate([](Navigation& n) { n.show(n.bounds()); }); });

  auto* scrollBar = new QScrollBar(Qt::Vertical);
  scrollBar->setSingleStep(20);
  connect(scrollBar, &QScrollBar::valueChanged, timeline_, &TimelineView::setScroll);
  connect(timeline_, &TimelineView::viewChanged, this, [this, scrollBar, back, rows] {
    const QSignalBlocker quiet(scrollBar);
    scrollBar->setMaximum(timeline_->scrollLimit());
    scrollBar->setPageStep(timeline_->height());
    scrollBar->setValue(timeline_->scroll());
    scrollBar->setEnabled(scrollBar->maximum() > 0);
    const std::size_t hidden = timeline_->rows().hidden.size();
    rows->setText(hidden == 0 ? QString("Rows") : QString("Rows (%1 hidden)").arg(hidden));
    back->setEnabled(timeline_->navigation().canGoBack());
  });

  auto* scrolled = boxOf<QHBoxLayout>(nullptr);
  scrolled->addWidget(timeline_, 1);
  scrolled->addWidget(scrollBar);
  auto* layout = boxOf<QVBoxLayout>(this);
  layout->addLayout(bar_);
  if (role == Role::Alone) {
    for (QAction* action : actions()) bar_->addWidget(buttonFor(action));
    layout->addWidget(new OverviewStrip(*timeline_));
  } else {
    bar_->setContentsMargins(12, 0, 12, 0);
  }
  layout->addLayout(scrolled, 1);
  setFocusProxy(timeline_);
}

void TimelinePanel::addToBar(QWidget* control) {
  bar_->addWidget(control);
}

QToolButton* TimelinePanel::makeRowsButton() {
  auto* button = new QToolButton;
  auto* menu = new QMenu(button);
  button->setObjectName("rows");
  button->setToolTip("Collapse, hide and pin rows");
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    fillRowMenu(*menu, *timeline_, nullptr);
  });
  return button;
}

QAction* TimelinePanel::addZoomAction(const char* name, Glyph glyph, const QString& tip,
                                      const QList<QKeySequence>& keys) {
  auto* action = new QAction(iconOf(glyph), tip, this);
  action->setObjectName(name);
  action->setShortcuts(keys);
  action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
  setTip(action, tip);
  addAction(action);
  return action;
}

}  // namespace overlapse::gui
