#pragma once

#include <functional>
#include <vector>

#include <QWidget>

#include "core/base/sweep_grid.h"

namespace overlapse::gui {

/// Picks a point by its value on each axis: a button for each where they are few, else a list.
class PointChooser : public QWidget {
  Q_OBJECT

public:
  explicit PointChooser(SweepGrid grid);

  /// Does not report it as a choice.
  void showPoint(std::size_t point);

signals:
  void chosen(std::size_t point);

private:
  void addButtons(std::size_t axis);
  void addList(std::size_t axis);
  void choose(std::size_t axis, int value);

  SweepGrid grid_;
  std::vector<std::size_t> place_;
  std::vector<std::function<void(int value)>> show_;  ///< By axis.
};

}  // namespace overlapse::gui
