#include "app/gui/capture/details_pane.h"

#include <QGridLayout>

#include "app/gui/support/widgets.h"

namespace overlapse::gui {
namespace {

constexpr qsizetype kMostLetters = 2000;

void fill(QVBoxLayout& layout, const CaptureDocument& document) {
  clearLayout(&layout);
  if (const auto item = document.item()) {
    const Details details = detailsOf(*document.part()->trace, *item, document.part()->origin);
    QLabel* title = paragraph(qt(details.title).left(kMostLetters), "heading");
    title->setObjectName("detailsTitle");
    layout.addWidget(title);
    if (const auto& explanation = document.findings().explanation;
        explanation && item->kind == SpanKind::Operation) {
      QStringList sentences;
      for (const std::string& sentence : whyItWaited(*explanation, document.capture()->platform, item->row)) {
        sentences.append(qt(sentence));
      }
      QLabel* why = paragraph(sentences.join(' ').left(kMostLetters));
      why->setObjectName("why");
      layout.addWidget(plainLabel("Why did this wait?", "quiet"));
      layout.addWidget(why);
    }
    layout.addLayout(linesLayout(details.lines));
  } else {
    layout.addWidget(plainLabel("Details", "heading"));
    layout.addWidget(
        paragraph("Click an operation to see why it waited, and all that was recorded of it.\n\n"
                  "Scroll to zoom and drag to pan. Drag along the ruler, or with Shift, for the statistics "
                  "of a stretch of time.",
                  "quiet"));
  }
  layout.addStretch(1);
}

}  // namespace

QLayout* linesLayout(std::span<const Details::Line> lines) {
  auto* grid = boxOf<QGridLayout>(nullptr, {}, 3);
  grid->setHorizontalSpacing(12);
  grid->setColumnStretch(1, 1);
  int row = 0;
  for (const auto& [label, value] : lines) {
    grid->addWidget(plainLabel(qt(label), "quiet"), row, 0, Qt::AlignTop);
    grid->addWidget(paragraph(qt(value).left(kMostLetters)), row++, 1);
  }
  return grid;
}

QWidget* detailsPane(CaptureDocument& document) {
  auto* content = new QWidget;
  auto* layout = boxOf<QVBoxLayout>(content, {12, 7, 8, 8}, 6);
  const auto refresh = [layout, &document] { fill(*layout, document); };
  QObject::connect(&document, &CaptureDocument::itemChanged, content, refresh);
  QObject::connect(&document, &CaptureDocument::findingsChanged, content, refresh);
  refresh();
  return scrolling(content);
}

}  // namespace overlapse::gui
