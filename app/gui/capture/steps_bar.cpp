#include "app/gui/capture/steps_bar.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>

#include <fmt/core.h>

#include "app/gui/support/theme.h"
#include "app/gui/support/widgets.h"
#include "core/base/units.h"
#include "core/timeline/step_bars.h"

namespace overlapse::gui {
namespace {

class Bars : public QWidget {
public:
  explicit Bars(CaptureDocument& document) : document_(&document) {
    setObjectName("stepBars");
    setAccessibleName("Steps");
    setFixedHeight(26);
    setMouseTracking(true);
    setCursor(Qt::PointingHandCursor);
    connect(document_, &CaptureDocument::rangeChanged, this, qOverload<>(&QWidget::update));
    connect(document_, &CaptureDocument::partChanged, this, [this] { bars_ = stepBarsOf(steps(), width()); });
  }

protected:
  void resizeEvent(QResizeEvent* /*event*/) override { bars_ = stepBarsOf(steps(), width()); }

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    const Palette& palette = currentPalette();
    const auto chosen = document_->step();
    for (const StepBar& bar : bars_) {
      const QRectF column(bar.left, 0, bar.width, height());
      const bool isChosen = chosen && bar.first <= *chosen && *chosen < bar.last;
      const Colour steady = steps().isSlow(bar.step) ? palette.warning : kKernelColour;
      const Colour colour = bar.step < steps().warmUp ? palette.quietText : steady;
      if (isChosen) painter.fillRect(column.adjusted(-1, 0, 1, 0), qt(withAlpha(palette.accent, 0.25)));
      painter.fillRect(column.adjusted(0, (1 - bar.height) * height(), 0, 0),
                       qt(withAlpha(colour, isChosen || !chosen ? 0.9 : 0.45)));
    }
  }

  void mouseMoveEvent(QMouseEvent* event) override {
    const StepBar* bar = barAt(event->position().x());
    setToolTip(bar == nullptr ? QString()
                              : qt(fmt::format("Step {}: {}{}", bar->step + 1,
                                               formatDuration(steps().lengthOf(bar->step)),
                                               bar->step < steps().warmUp ? ", warm-up" : "")));
  }

  void mousePressEvent(QMouseEvent* event) override {
    if (const StepBar* bar = barAt(event->position().x())) document_->goToStep(bar->step);
  }

private:
  [[nodiscard]] const Steps& steps() const { return *document_->steps(); }

  [[nodiscard]] const StepBar* barAt(double x) const {
    const auto found =
        std::ranges::lower_bound(bars_, x - 2, {}, [](const StepBar& bar) { return bar.left + bar.width; });
    return found == bars_.end() ? nullptr : &*found;
  }

  CaptureDocument* document_;
  std::vector<StepBar> bars_;
};

/// From no step, both ways lead to the first steady one.
QAction* stepAction(CaptureDocument& document, bool forward, QWidget* parent) {
  auto* action = new QAction(forward ? "›" : "‹", parent);
  action->setObjectName(forward ? "nextStep" : "previousStep");
  action->setShortcut(forward ? Qt::Key_BracketRight : Qt::Key_BracketLeft);
  setTip(action, forward ? "Next step" : "Previous step");
  parent->addAction(action);
  QObject::connect(action, &QAction::triggered, &document, [&document, forward] {
    const auto step = document.step();
    const std::size_t next = forward ? step.value_or(0) + 1 : step.value_or(1) - 1;
    document.goToStep(step ? next : document.steps()->warmUp);
  });
  QObject::connect(&document, &CaptureDocument::rangeChanged, action, [&document, action, forward] {
    action->setEnabled(document.step() != (forward ? document.steps()->all.size() - 1 : 0));
  });
  return action;
}

}  // namespace

QWidget* stepsBar(CaptureDocument& document) {
  auto* bar = new QWidget;
  auto* layout = boxOf<QHBoxLayout>(bar, {12, 0, 12, 4}, 4);
  QLabel* title = plainLabel("Steps", "quiet");
  title->setToolTip(plainTip("The time of each step. Grey is warm-up. A click on a bar opens that step."));
  QLabel* position = plainLabel({}, "quiet");
  position->setObjectName("stepPosition");
  position->setAlignment(Qt::AlignCenter);
  position->setMinimumWidth(76);
  const auto showPosition = [&document, position] {
    const std::string count = formatCount(document.steps()->all.size());
    position->setText(qt(document.step() ? fmt::format("{} of {}", formatCount(*document.step() + 1), count)
                                         : count + " in all"));
  };
  showPosition();
  QObject::connect(&document, &CaptureDocument::rangeChanged, position, showPosition);
  layout->addWidget(title);
  layout->addSpacing(6);
  layout->addWidget(new Bars(document), 1);
  layout->addWidget(buttonFor(stepAction(document, false, bar), Qt::ToolButtonTextOnly));
  layout->addWidget(position);
  layout->addWidget(buttonFor(stepAction(document, true, bar), Qt::ToolButtonTextOnly));
  return bar;
}

}  // namespace overlapse::gui
