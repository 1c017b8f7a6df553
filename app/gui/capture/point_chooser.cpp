#include "app/gui/capture/point_chooser.h"

#include <QButtonGroup>
#include <QComboBox>

#include "app/gui/support/widgets.h"

namespace overlapse::gui {

PointChooser::PointChooser(SweepGrid grid) : grid_(std::move(grid)), place_(grid_.axes.size()) {
  constexpr std::size_t kMostButtons = 6;
  constexpr std::size_t kLettersOfPadding = 4;
  std::size_t room = 104;
  auto* row = boxOf<QHBoxLayout>(this, {}, 4);
  for (std::size_t i = 0; i < grid_.axes.size(); ++i) {
    const Axis& axis = grid_.axes[i];
    if (i > 0) row->addSpacing(10);
    if (!axis.key.empty()) row->addWidget(plainLabel(qt(printable(axis.label)).left(24), "quiet"));
    std::size_t letters = 0;
    for (std::size_t value = 0; value < axis.values.size(); ++value)
      letters += axis.shown(value).size() + kLettersOfPadding;
    if (axis.values.size() <= kMostButtons && letters <= room) {
      room -= letters;
      addButtons(i);
    } else {
      addList(i);
    }
  }
  row->addStretch(1);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void PointChooser::addButtons(std::size_t axis) {
  auto* group = new QButtonGroup(this);
  for (std::size_t value = 0; value < grid_.axes[axis].values.size(); ++value) {
    auto* button = new QToolButton;
    button->setObjectName(qt(grid_.axes[axis].shown(value)));
    button->setText(withoutMnemonics(button->objectName()));
    button->setCheckable(true);
    button->setProperty("role", "choice");
    group->addButton(button, static_cast<int>(value));
    layout()->addWidget(button);
  }
  connect(group, &QButtonGroup::idClicked, this, [this, axis](int value) { choose(axis, value); });
  show_.emplace_back([group](int value) { group->button(value)->setChecked(true); });
}

void PointChooser::addList(std::size_t axis) {
  auto* list = new QComboBox;
  list->setObjectName("axis-" + qt(grid_.axes[axis].key));
  list->setAccessibleName(qt(grid_.axes[axis].label));
  list->setMaxVisibleItems(20);
  list->setMaximumWidth(260);
  for (std::size_t value = 0; value < grid_.axes[axis].values.size(); ++value)
    list->addItem(qt(grid_.axes[axis].shown(value)));
  layout()->addWidget(list);
  connect(list, &QComboBox::activated, this, [this, axis](int value) { choose(axis, value); });
  show_.emplace_back([list](int value) { list->setCurrentIndex(value); });
}

void PointChooser::choose(std::size_t axis, int value) {
  place_[axis] = static_cast<std::size_t>(value);
  emit chosen(grid_.pointAt(place_));
}

void PointChooser::showPoint(std::size_t point) {
  place_ = grid_.placeOf(point);
  for (std::size_t i = 0; i < place_.size(); ++i) show_[i](static_cast<int>(place_[i]));
}

}  // namespace overlapse::gui
