#include "app/gui/capture/findings_pane.h"

#include <QPushButton>

#include "app/gui/support/icons.h"
#include "app/gui/support/widgets.h"
#include "core/base/units.h"
#include "core/explain/wording.h"
#include "core/timeline/wait_list.h"

namespace overlapse::gui {
namespace {

QLayout* headOf(CaptureDocument& document, const Finding& finding, const std::optional<Fix>& fix) {
  auto* head = boxOf<QHBoxLayout>(nullptr, {}, 6);
  auto* swatch = new QLabel;
  swatch->setPixmap(swatchOf(colourOf(finding.cause())).pixmap({16, 16}, swatch->devicePixelRatioF()));
  head->addWidget(swatch);
  QLabel* title = plainLabel(qt(titleOf(finding.cause())), "heading");
  title->setObjectName("finding");
  head->addWidget(title);
  const bool observed = finding.example.confidence == Confidence::Observed;
  QLabel* share = plainLabel(qt(formatShare(ratio(finding.held, document.part()->timeInside())) +
                                " of the time, " + std::string(spell(finding.example.confidence))),
                             "quiet");
  share->setToolTip(observed ? "The records show the mechanism."
                             : "The records fit it, and nothing else explains the wait.");
  share->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  head->addWidget(share, 1);

  auto* show = new QPushButton("Show");
  show->setObjectName("showFinding");
  show->setToolTip("Zooms to the operation that waited, and to what it waited for");
  QObject::connect(show, &QPushButton::clicked, &document,
                   [&document, wait = finding.example] { document.goToWait(wait); });
  head->addWidget(show);
  if (!fix) return head;
  auto* prove = new QPushButton(finding.cause() == Cause::GpuFull ? "Measure the gain" : "Try the fix");
  prove->setObjectName("tryFix");
  prove->setToolTip(
      plainTip("Runs the scenario with and without this edit, and compares them.\n" + qt(fix->describe())));
  QObject::connect(prove, &QPushButton::clicked, &document,
                   [&document, cause = finding.cause()] { emit document.proofRequested(cause); });
  head->addWidget(prove);
  return head;
}

void addCard(QVBoxLayout& layout, CaptureDocument& document, const Finding& finding,
             const std::optional<Fix>& fix) {
  layout.addLayout(headOf(document, finding, fix));
  auto* body = boxOf<QVBoxLayout>(nullptr, {22, 0, 0, 10}, 3);
  body->addWidget(paragraph(qt(finding.summary)));
  body->addWidget(paragraph(qt(finding.fix), "quiet"));
  if (!finding.code.empty()) {
    QLabel* code = paragraph(qt(finding.code));
    code->setFont(codeFont());
    body->addWidget(code);
  }
  if (fix) body->addWidget(paragraph(qt("In this scenario: " + fix->describe()), "quiet"));
  layout.addLayout(body);
}

void fill(QVBoxLayout& layout, CaptureDocument& document) {
  clearLayout(&layout);
  const auto& [explanation, fixes] = document.findings();
  if (!explanation) {
    layout.addWidget(paragraph("Looking for what held the work back…", "quiet"));
  } else {
    if (explanation->healthy) layout.addWidget(paragraph(qt(explanation->verdict), "heading"));
    for (std::size_t i = 0; i < fixes.size(); ++i) {
      addCard(layout, document, explanation->findings[i], fixes[i]);
    }
    for (const std::string& limit : explanation->limits) layout.addWidget(paragraph(qt(limit), "quiet"));
  }
  layout.addStretch(1);
}

}  // namespace

QWidget* findingsPane(CaptureDocument& document) {
  auto* content = new QWidget;
  auto* layout = boxOf<QVBoxLayout>(content, {12, 7, 10, 6}, 3);
  const auto refresh = [layout, &document] { fill(*layout, document); };
  QObject::connect(&document, &CaptureDocument::findingsChanged, content, refresh);
  refresh();
  return scrolling(content);
}

}  // namespace overlapse::gui
