#include "app/gui/editor/preset_chooser.h"

#include <QAbstractItemView>
#include <QStandardItemModel>
#include <QStyledItemDelegate>

#include "app/gui/support/widgets.h"

namespace overlapse::gui {

PresetChooser::PresetChooser(ScenarioDocument& document, std::vector<Preset> presets)
    : document_(&document), presets_(std::move(presets)) {
  setObjectName("presets");
  setAccessibleName("Preset");
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setMaxVisibleItems(26);
  setItemDelegate(new QStyledItemDelegate(this));

  auto* items = new QStandardItemModel(this);
  QFont headingFont = font();
  headingFont.setWeight(QFont::DemiBold);
  std::string group;
  for (std::size_t i = 0; i < presets_.size(); ++i) {
    const Scenario& scenario = presets_[i].file.scenario;
    if (std::exchange(group, scenario.group) != scenario.group) {
      auto* heading = new QStandardItem(qt(group));
      heading->setFlags(Qt::NoItemFlags);
      heading->setFont(headingFont);
      heading->setForeground(
          qt(blend(paletteOf(Theme::Light).quietText, paletteOf(Theme::Dark).quietText, 0.5)));
      items->appendRow(heading);
    }
    auto* item = new QStandardItem(qt(scenario.title));
    item->setData(static_cast<int>(i), Qt::UserRole);
    item->setToolTip(plainTip(qt(scenario.description)));
    items->appendRow(item);
  }
  setModel(items);
  view()->setMinimumWidth(view()->sizeHintForColumn(0) + 24);

  connect(this, &QComboBox::activated, this, [this](int row) {
    document_->replace(presets_.at(itemData(row).toUInt()).file.scenario);
    emit presetChosen();
  });
  connect(document_, &ScenarioDocument::changed, this, &PresetChooser::showTitle);
  showTitle();
}

const Preset* PresetChooser::preset() const {
  const auto found = std::ranges::find_if(
      presets_, [&](const Preset& p) { return p.file.scenario.title == document_->scenario().title; });
  return found == presets_.end() ? nullptr : &*found;
}

void PresetChooser::showTitle() {
  const Scenario& scenario = document_->scenario();
  const Preset* origin = preset();
  const QString title = scenario.title.empty() ? "Untitled scenario" : qt(scenario.title);
  setPlaceholderText(origin == nullptr ? title : "• " + title);
  setCurrentIndex(origin != nullptr && origin->file.scenario == scenario
                      ? findData(static_cast<int>(origin - presets_.data()))
                      : -1);
  setToolTip(plainTip(currentIndex() < 0 && origin != nullptr ? "Edited. Pick the preset again to start over."
                                                              : "Presets"));
  update();
}

}  // namespace overlapse::gui
