#include "app/gui/plots/points_table.h"

#include <QHeaderView>
#include <QStandardItemModel>

#include "app/gui/support/widgets.h"
#include "core/answer/point_rows.h"

namespace overlapse::gui {

QTableView* pointsTable(const Capture& capture, const Answer& answer) {
  const PointRows rows = pointRowsOf(capture, answer);
  auto* model = new QStandardItemModel;
  for (std::size_t r = 0; r < rows.cells.size(); ++r) {
    for (std::size_t c = 0; c < rows.cells[r].size(); ++c) {
      auto* item = new QStandardItem(qt(rows.cells[r][c]));
      item->setTextAlignment((rows.holdsWords[c] ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
      if (rows.holdsWords[c]) item->setToolTip(plainTip(item->text()));
      r == 0 ? model->setHorizontalHeaderItem(static_cast<int>(c), item)
             : model->setItem(static_cast<int>(r - 1), static_cast<int>(c), item);
    }
  }
  QTableView* table = listTable(model, "points");
  model->setParent(table);
  table->resizeColumnsToContents();
  for (int c = 0; c < model->columnCount(); ++c) table->setColumnWidth(c, table->columnWidth(c) + 12);
  table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  table->setFixedHeight(table->verticalHeader()->length() +
                        (2 * table->verticalHeader()->defaultSectionSize()));
  table->viewport()->setCursor(Qt::PointingHandCursor);
  return table;
}

}  // namespace overlapse::gui
