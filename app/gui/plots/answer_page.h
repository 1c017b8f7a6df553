#pragma once

#include <vector>

#include <QGridLayout>
#include <QWidget>

#include "core/base/text_table.h"
#include "core/sweep/answer.h"

namespace overlapse::gui {

/// The conclusion, the plots and the table of points. Put it into a scroll area.
class AnswerPage : public QWidget {
  Q_OBJECT

public:
  /// Each row of `points` stands for a point.
  AnswerPage(const Answer& answer, const std::optional<TextTable>& points);

signals:
  void pointChosen(std::size_t point);

protected:
  void resizeEvent(QResizeEvent* event) override;

private:
  QWidget* makeCard(const Plot& plot);
  void arrange(int columns);

  QGridLayout* grid_;
  std::vector<QWidget*> cards_;
  std::vector<PlotCell> cells_;  ///< In two columns.
  int columns_ = 0;
};

}  // namespace overlapse::gui
