#include "app/gui/capture/facts_pane.h"

#include "app/gui/capture/details_pane.h"
#include "app/gui/support/widgets.h"

namespace overlapse::gui {

QWidget* factsPane(const Capture& capture) {
  auto* content = new QWidget;
  auto* layout = boxOf<QVBoxLayout>(content, {14, 8, 12, 8});
  layout->addLayout(linesLayout(factsOf(capture)));
  layout->addStretch(1);
  return scrolling(content);
}

}  // namespace overlapse::gui
