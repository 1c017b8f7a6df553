#include "app/gui/editor/scenario_panel.h"

#include <QTabWidget>

#include "app/gui/editor/step_table.h"
#include "app/gui/editor/sweep_form.h"
#include "app/gui/support/notice_bar.h"
#include "app/gui/support/widgets.h"
#include "core/scenario/basics.h"

namespace overlapse::gui {

ScenarioPanel::ScenarioPanel(ScenarioDocument& document, std::vector<Preset> presets,
                             const fs::path& ownFolder, const QList<QAction*>& fileActions)
    : chooser_(new PresetChooser(document, std::move(presets), ownFolder)) {
  setObjectName("sidebar");
  setAttribute(Qt::WA_StyledBackground);
  setMinimumWidth(290);

  auto* top = boxOf<QHBoxLayout>(nullptr, {12, 10, 6, 6}, 0);
  top->addWidget(chooser_, 1);
  top->addSpacing(4);
  for (QAction* action : fileActions) top->addWidget(buttonFor(action));
  QLabel* description = paragraph({}, "quiet");
  description->setContentsMargins(13, 0, 12, 2);
  description->setAlignment(Qt::AlignTop);
  description->setMaximumHeight((fontMetrics().lineSpacing() * 7) + 2);

  auto* tabs = new QTabWidget;
  tabs->setObjectName("editorTabs");
  tabs->addTab(scrolling(new FieldForm("basics", document, basicsOf)), "Basics");
  tabs->addTab(scrolling(new StepTable(document)), "Steps");
  tabs->addTab(scrolling(sweepForm(document)), "Sweep");
  tabs->addTab(scrolling(new FieldForm("settings", document, sectionsOf)), "Settings");
  auto* problem = new NoticeBar("problem", {8, 4, 8, 8}, NoticeBar::Dismissal::Never);

  auto* layout = boxOf<QVBoxLayout>(this);
  layout->addLayout(top);
  layout->addWidget(description);
  layout->addWidget(tabs, 1);
  layout->addWidget(problem);

  const auto describe = [&document, description] {
    description->setText(qt(document.scenario().description));
    description->setVisible(!description->text().isEmpty());
  };
  describe();
  connect(&document, &ScenarioDocument::changed, this, describe);
  connect(&document, &ScenarioDocument::problemsChanged, this, [&document, problem] {
    std::vector<Note> notes;
    if (const QString text = document.firstProblem(); !text.isEmpty()) {
      notes.push_back({Severity::Failure, text.toStdString()});
    }
    problem->setNotes(notes);
  });
}

}  // namespace overlapse::gui
