#include "app/gui/timeline/overview_strip.h"

#include <QMouseEvent>

#include "app/gui/support/widgets.h"
#include "app/gui/timeline/timeline_view.h"

namespace overlapse::gui {
namespace {

constexpr int kHeight = 28;
constexpr double kNarrowestMarker = 5;

Viewport wholeOf(const TimelineView& timeline) {
  return timeline.canvas().viewportOf(timeline.navigation().bounds());
}

}  // namespace

OverviewStrip::OverviewStrip(TimelineView& timeline) : timeline_(&timeline) {
  setObjectName("overview");
  setFixedHeight(kHeight);
  setCursor(Qt::PointingHandCursor);
  setToolTip(
      plainTip("The operations running over the whole part. Drag the marked stretch to move it, or drag "
               "elsewhere to show that."));
  connect(timeline_, &TimelineView::viewChanged, this, qOverload<>(&QWidget::update));
}

void OverviewStrip::paintEvent(QPaintEvent* /*event*/) {
  const Scene& scene = timeline_->scene();
  if (!scene.part) return;
  const Viewport whole = wholeOf(*timeline_);
  const auto edges = whole.columnEdges(static_cast<std::size_t>(whole.width * devicePixelRatioF()));
  if (const auto& part = timeline_->whole(); part_.lock() != part || load_.all.size() + 1 != edges.size()) {
    part_ = part;
    load_ = loadOf(*part->trace, part->trace->operationLanes.lanes, edges);
  }

  QPainter painter(this);
  const Palette& palette = scene.palette;
  painter.setFont(pixelFont(11));
  painter.setPen(qt(palette.quietText));
  painter.drawText(QRectF(12, 0, kGutterWidth, height()), Qt::AlignVCenter, "Overview");
  const QRectF area(whole.left, 2, whole.width, height() - 4);
  painter.fillRect(area, qt(palette.chrome));
  {
    QtSurface surface(painter, fonts_, devicePixelRatioF());
    paintLoad(surface, load_, {area.left(), area.top() + 4, area.right(), area.bottom()}, palette,
              devicePixelRatioF());
  }

  const Interval view = timeline_->navigation().view();
  QRectF marker(QPointF(whole.xOf(view.start), area.top()), QPointF(whole.xOf(view.end), area.bottom()));
  const double missing = std::max(0.0, kNarrowestMarker - marker.width()) / 2;
  marker.adjust(-missing, 0, missing, 0);
  const QColor veil = qt(withAlpha(palette.surface, 0.65));
  painter.fillRect(QRectF(area.topLeft(), marker.bottomLeft()), veil);
  painter.fillRect(QRectF(marker.topRight(), area.bottomRight()), veil);
  if (const auto held = timeline_->heldTime()) {
    const double left = whole.xOf(held->start);
    painter.fillRect(QRectF(left, 0, std::max(kNarrowestMarker, whole.xOf(held->end) - left), 4),
                     qt(palette.accent));
  }
  if (view == whole.time) return;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(qt(palette.text), 1.2));
  painter.drawRoundedRect(marker, 2, 2);
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
  const Viewport whole = wholeOf(*timeline_);
  const Interval view = timeline_->navigation().view();
  const Nanos slack = whole.durationOf(kNarrowestMarker);
  grabbedAt_ = whole.timeAt(event->position().x());
  const bool onMarker =
      view != whole.time && Interval{view.start - slack, view.end + slack}.contains(grabbedAt_);
  grabbedView_ = onMarker ? std::optional(view) : std::nullopt;
  timeline_->navigate(
      [&](Navigation& n) { n.pan(onMarker ? Nanos{} : grabbedAt_ - view.start - (view.length() / 2)); });
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
  const Viewport whole = wholeOf(*timeline_);
  const Nanos at = whole.timeAt(event->position().x());
  Interval wanted = Interval{std::min(at, grabbedAt_), std::max(at, grabbedAt_)}.clippedTo(whole.time);
  if (grabbedView_) {
    wanted = {grabbedView_->start + (at - grabbedAt_), grabbedView_->end + (at - grabbedAt_)};
  } else if (wanted.length() < whole.durationOf(kNarrowestMarker)) {
    return;
  }
  timeline_->navigate([&](Navigation& n) { n.show(wanted, Navigation::Move::Continues); });
}

}  // namespace overlapse::gui
