#include "app/gui/capture/figure_tiles.h"

#include <QGridLayout>

#include "app/gui/support/widgets.h"
#include "core/analysis/headline.h"

namespace overlapse::gui {
namespace {

QWidget* tileOf(const Figure& figure, const QString& prefix) {
  auto* tile = new QWidget;
  tile->setToolTip(plainTip(qt(figure.definition)));
  QLabel* label = plainLabel(prefix + qt(figure.label), "quiet");
  QLabel* value = plainLabel(qt(figure.value));
  QLabel* detail = plainLabel(qt(figure.detail), "quiet");
  value->setObjectName(qt(figure.label));
  value->setTextInteractionFlags(Qt::TextSelectableByMouse);

  QFont font = value->font();
  const double size = font.pointSizeF();
  font.setPointSizeF(size * 0.92);
  label->setFont(font);
  detail->setFont(font);
  font.setPointSizeF(size * 1.6);
  font.setWeight(QFont::DemiBold);
  value->setFont(font);

  auto* layout = boxOf<QVBoxLayout>(tile);
  for (QLabel* line : {label, value, detail}) layout->addWidget(line);
  label->setMinimumWidth(1);
  detail->setMinimumWidth(1);
  return tile;
}

void fill(QGridLayout& grid, const Report& report) {
  clearLayout(&grid);
  int row = 0;
  int columns = 0;
  for (const DeviceStats& device : report.devices) {
    const QString prefix = report.devices.size() > 1 ? QString("GPU %1 · ").arg(device.id) : QString();
    columns = 0;
    for (const Figure& figure : figuresOf(device)) {
      grid.addWidget(tileOf(figure, columns == 0 ? prefix : QString()), row, columns);
      ++columns;
    }
    ++row;
  }
  if (report.part && report.devices.empty()) {
    grid.addWidget(
        tileOf({"Span", "–", "no operations here", "No kernel, copy or memset ran in this stretch of time."},
               {}),
        0, columns++);
  }
  for (const Figure& figure : runFiguresOf(report)) grid.addWidget(tileOf(figure, {}), 0, columns++);
}

}  // namespace

QWidget* figureTiles(CaptureDocument& document) {
  auto* tiles = new QWidget;
  auto* grid = boxOf<QGridLayout>(tiles, {12, 10, 12, 6}, 8);
  const auto refresh = [grid, &document] { fill(*grid, *document.report()); };
  QObject::connect(&document, &CaptureDocument::reportChanged, tiles, refresh);
  refresh();
  return tiles;
}

}  // namespace overlapse::gui
