#pragma once

#include <vector>

#include <QComboBox>

#include "app/gui/editor/scenario_document.h"
#include "core/scenario/presets.h"

namespace overlapse::gui {

/// Lists the presets under the questions that they answer, then the scenarios in the user's own folder, and
/// shows the title of the scenario being edited.
class PresetChooser : public QComboBox {
  Q_OBJECT

public:
  PresetChooser(ScenarioDocument& document, std::vector<Preset> presets, fs::path ownFolder);

  /// The preset whose title the scenario has, edited or not; null if there is none.
  [[nodiscard]] const Preset* preset() const;
  /// Whether the scenario is none of those listed, as they are.
  [[nodiscard]] bool edited() const { return currentIndex() < 0; }

  /// Reads the user's folder again.
  void reload();
  void showPopup() override;
  [[nodiscard]] int heightForWidth(int width) const override;

signals:
  /// Not for a scenario of the user's own.
  void presetChosen();

protected:
  /// Wraps the title, which QComboBox would cut off.
  void paintEvent(QPaintEvent* event) override;

private:
  [[nodiscard]] QString title() const { return edited() ? placeholderText() : currentText(); }
  [[nodiscard]] QRect titleArea(const QSize& size) const;
  void showTitle();

  ScenarioDocument* document_;
  /// The built-in ones first.
  std::vector<Preset> presets_;
  std::size_t builtIn_;
  fs::path ownFolder_;
};

}  // namespace overlapse::gui
