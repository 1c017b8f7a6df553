#pragma once

#include <vector>

#include <QComboBox>

#include "app/gui/editor/scenario_document.h"
#include "core/scenario/presets.h"

namespace overlapse::gui {

/// Lists the presets under the questions that they answer, and shows the title of the scenario being edited.
class PresetChooser : public QComboBox {
  Q_OBJECT

public:
  PresetChooser(ScenarioDocument& document, std::vector<Preset> presets);

  /// The preset whose title the scenario has, edited or not; null if there is none.
  [[nodiscard]] const Preset* preset() const;

signals:
  void presetChosen();

private:
  void showTitle();

  ScenarioDocument* document_;
  std::vector<Preset> presets_;
};

}  // namespace overlapse::gui
