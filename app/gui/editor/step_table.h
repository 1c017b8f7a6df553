#pragma once

#include <QTableView>
#include <QWidget>

#include "app/gui/editor/field_form.h"

namespace overlapse::gui {

/// The expert's view: every step in order, and under the table all fields of the chosen one.
class StepTable : public QWidget {
public:
  explicit StepTable(ScenarioDocument& document);

private:
  QLayout* makeButtons();
  std::vector<Section> describeChosen(Scenario& scenario) const;
  /// Applies `change` to the steps, and chooses the step whose position it returns.
  void editSteps(const std::function<std::size_t(std::vector<Step>&)>& change);
  void choose(std::size_t index);

  ScenarioDocument* document_;
  std::size_t chosen_ = 0;
  QTableView* table_;
  FieldForm* form_;
  /// Each with the test for whether it can be used now.
  std::vector<std::pair<QAction*, std::function<bool(std::size_t steps)>>> actions_;
};

}  // namespace overlapse::gui
