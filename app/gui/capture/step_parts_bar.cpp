#include "app/gui/capture/step_parts_bar.h"

#include <QMouseEvent>
#include <QPainter>

#include "app/gui/support/theme.h"
#include "app/gui/support/widgets.h"
#include "core/analysis/step_words.h"

namespace overlapse::gui {
namespace {

class StepParts : public QWidget {
public:
  explicit StepParts(CaptureDocument& document) : document_(&document) {
    setObjectName("stepParts");
    setAccessibleName("Parts of a step");
    setFixedHeight((2 * rowHeight()) + 4);
    setMouseTracking(true);
    connect(document_, &CaptureDocument::reportChanged, this, &StepParts::refresh);
    refresh();
  }

protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    const Palette& palette = currentPalette();
    painter.setPen(qt(palette.quietText));
    painter.drawText(QRect(kMargin, 0, kLeft, rowHeight()), Qt::AlignVCenter, "GPU");
    painter.drawText(QRect(kMargin, rowHeight(), kLeft, rowHeight()), Qt::AlignVCenter, "Host");
    for (const StepBox& box : boxes_) {
      const Colour colour = blend(seriesColour(box.piece), palette.surface, box.waits ? 0.8 : 0.35);
      const QRectF area = areaOf(box);
      painter.fillRect(area, qt(colour));
      painter.setPen(qt(inkOn(colour)));
      for (const QString& text : {qt(box.label + "  " + box.time), qt(box.label)}) {
        if (fontMetrics().horizontalAdvance(text) + 8 > area.width()) continue;
        painter.drawText(area.adjusted(4, 0, 0, 0), Qt::AlignVCenter, text);
        break;
      }
    }
  }

  void mouseMoveEvent(QMouseEvent* event) override {
    const StepBox* box = boxAt(event->position());
    setToolTip(box == nullptr ? QString() : plainTip(qt(box->label + ": " + box->time)));
  }

  void mousePressEvent(QMouseEvent* event) override {
    if (const StepBox* box = boxAt(event->position())) document_->showSource(box->line);
  }

private:
  static constexpr int kMargin = 12;
  static constexpr int kLeft = 54;

  void refresh() {
    boxes_ = stepBoxesOf(document_->shown());
    // Showing it before it has a parent would open a window.
    if (parentWidget() != nullptr || boxes_.empty()) setVisible(!boxes_.empty());
    update();
  }

  [[nodiscard]] int rowHeight() const { return fontMetrics().height() + 2; }

  [[nodiscard]] QRectF areaOf(const StepBox& box) const {
    const double room = width() - kLeft - kMargin;
    return {kLeft + (box.start * room), box.onHost ? rowHeight() : 0.0, std::max(0.0, (box.width * room) - 1),
            rowHeight() - 1.0};
  }

  [[nodiscard]] const StepBox* boxAt(QPointF point) const {
    const auto found =
        std::ranges::find_if(boxes_, [&](const StepBox& box) { return areaOf(box).contains(point); });
    return found == boxes_.end() ? nullptr : &*found;
  }

  CaptureDocument* document_;
  std::vector<StepBox> boxes_;
};

}  // namespace

QWidget* stepPartsBar(CaptureDocument& document) {
  return new StepParts(document);
}

}  // namespace overlapse::gui
