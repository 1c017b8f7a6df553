#include "app/gui/capture/findings_pane.h"

#include <QCheckBox>
#include <QPushButton>

#include "app/gui/support/icons.h"
#include "app/gui/support/widgets.h"
#include "core/output/findings_output.h"
#include "core/timeline/wait_list.h"

namespace overlapse::gui {
namespace {

QWidget* previewBox(WhatIf& whatIf, Remedy remedy) {
  auto* box = new QCheckBox("Preview");
  box->setObjectName("previewFix");
  box->setToolTip("Shows the timeline that is predicted with this fix, and with any others that are ticked");
  box->setChecked(whatIf.previews(remedy));
  QObject::connect(box, &QCheckBox::clicked, &whatIf,
                   [&whatIf, remedy](bool ticked) { whatIf.setPreviewed(remedy, ticked); });
  QObject::connect(&whatIf, &WhatIf::previewedChanged, box,
                   [&whatIf, box, remedy] { box->setChecked(whatIf.previews(remedy)); });
  return box;
}

QLayout* headOf(CaptureDocument& document, WhatIf& whatIf, const Finding& finding,
                const std::optional<Fix>& fix) {
  auto* head = boxOf<QHBoxLayout>(nullptr, {}, 6);
  auto* swatch = new QLabel;
  swatch->setPixmap(swatchOf(colourOf(finding.cause())).pixmap({16, 16}, swatch->devicePixelRatioF()));
  head->addWidget(swatch);
  QLabel* title = plainLabel(qt(finding.title), "heading");
  title->setObjectName("finding");
  head->addWidget(title);
  QLabel* gain = plainLabel(
      qt(gainOf(finding, *document.findings().explanation->part, document.stepsJudged())), "quiet");
  gain->setObjectName("gain");
  gain->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  head->addWidget(gain, 1);
  if (finding.gain > Nanos{}) head->addWidget(previewBox(whatIf, finding.remedy()));

  auto* show = new QPushButton("Show");
  show->setObjectName("showFinding");
  show->setToolTip("Zooms to the operation that waited, and to what it waited for");
  QObject::connect(show, &QPushButton::clicked, &document,
                   [&document, wait = finding.example] { document.goToWait(wait); });
  head->addWidget(show);
  if (!fix) return head;
  auto* prove = new QPushButton(finding.gain == Nanos{} ? "Measure the gain" : "Try the fix");
  prove->setObjectName("tryFix");
  prove->setToolTip(
      plainTip("Runs the scenario with and without this edit, and compares them.\n" + qt(fix->describe())));
  QObject::connect(prove, &QPushButton::clicked, &document,
                   [&document, remedy = finding.remedy()] { emit document.proofRequested(remedy); });
  head->addWidget(prove);
  return head;
}

void addCard(QVBoxLayout& layout, CaptureDocument& document, WhatIf& whatIf, const Finding& finding,
             const std::optional<Fix>& fix) {
  layout.addLayout(headOf(document, whatIf, finding, fix));
  auto* body = boxOf<QVBoxLayout>(nullptr, {22, 0, 0, 10}, 3);
  const bool inferred = finding.example.confidence == Confidence::Inferred;
  body->addWidget(paragraph(qt(summaryOf(finding, *document.findings().explanation->part) +
                               (inferred ? " This is inferred." : ""))));
  if (finding.deservesAdvice()) body->addWidget(paragraph(qt(finding.fix), "quiet"));
  if (finding.deservesAdvice() && !finding.code.empty()) {
    QLabel* code = paragraph(qt(finding.code));
    code->setFont(codeFont());
    body->addWidget(code);
  }
  if (finding.gain > Nanos{} && !finding.assumes.empty()) {
    body->addWidget(paragraph(qt("Assumes: " + finding.assumes), "quiet"));
  }
  if (fix) body->addWidget(paragraph(qt("In this scenario: " + fix->describe()), "quiet"));
  layout.addLayout(body);
}

void fill(QVBoxLayout& layout, CaptureDocument& document, WhatIf& whatIf) {
  clearLayout(&layout);
  const auto& [explanation, fixes, slowStep] = document.findings();
  if (!explanation) {
    layout.addWidget(paragraph("Looking for what held the work back…", "quiet"));
  } else {
    if (!slowStep.empty()) {
      QLabel* why = paragraph(qt(slowStep));
      why->setObjectName("slowStep");
      why->setContentsMargins(0, 0, 0, 6);
      layout.addWidget(why);
    }
    if (explanation->findings.empty() || !explanation->matters(explanation->findings.front().gain)) {
      layout.addWidget(paragraph(qt(explanation->verdict), "heading"));
    }
    for (std::size_t i = 0; i < fixes.size(); ++i) {
      addCard(layout, document, whatIf, explanation->findings[i], fixes[i]);
    }
    for (const auto* notes : {&explanation->caveats, &explanation->limits}) {
      for (const std::string& note : *notes) layout.addWidget(paragraph(qt(note), "quiet"));
    }
  }
  layout.addStretch(1);
}

}  // namespace

QWidget* findingsPane(CaptureDocument& document, WhatIf& whatIf) {
  auto* content = new QWidget;
  auto* layout = boxOf<QVBoxLayout>(content, {12, 7, 10, 6}, 3);
  const auto refresh = [layout, &document, &whatIf] { fill(*layout, document, whatIf); };
  QObject::connect(&document, &CaptureDocument::findingsChanged, content, refresh);
  refresh();
  return scrolling(content);
}

}  // namespace overlapse::gui
