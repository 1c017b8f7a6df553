#pragma once

#include "app/gui/compare/linked_timelines.h"

class QComboBox;
class QVBoxLayout;

namespace overlapse::gui {

/// One point, or one part, of two captures: the verdict, the timelines, and under them the differences.
class PairView : public QWidget {
public:
  explicit PairView(const std::shared_ptr<const Comparison>& comparison);

  [[nodiscard]] const std::shared_ptr<const Comparison>& comparison() const { return comparison_; }
  [[nodiscard]] PairLook look() const { return timelines_->look(); }

private:
  QLayout* makeBar();
  QWidget* makeTables();
  void showSelection(QVBoxLayout& layout);
  void alignAsChosen();

  std::shared_ptr<const Comparison> comparison_;
  std::vector<CommonRange> ranges_;
  LinkedTimelines* timelines_;
  QComboBox* alignAt_;
};

}  // namespace overlapse::gui
