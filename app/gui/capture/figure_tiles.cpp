#include "app/gui/capture/figure_tiles.h"

#include <QGridLayout>

#include <fmt/core.h>

#include "app/gui/support/widgets.h"
#include "core/analysis/step_words.h"
#include "core/base/units.h"

namespace overlapse::gui {

QWidget* tileOf(const Figure& figure) {
  auto* tile = new QWidget;
  tile->setToolTip(plainTip(qt(figure.definition)));
  QLabel* label = plainLabel(qt(figure.label), "quiet");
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

namespace {

/// Tiles for each of eight GPUs would leave no room for the timeline.
QWidget* tableOf(const Analysis& shown) {
  constexpr int kMostLinesInSight = 6;
  auto* table = new QWidget;
  auto* grid = boxOf<QGridLayout>(table);
  grid->setVerticalSpacing(2);
  grid->setHorizontalSpacing(8);
  std::vector<std::string_view> labels;
  int row = 0;
  for (const DeviceStats& device : shown.report().devices) {
    grid->addWidget(plainLabel(QString("GPU %1").arg(device.id), "quiet"), ++row, 0);
    for (const Figure& figure : figuresOf(device, shown)) {
      const int column = static_cast<int>(std::ranges::find(labels, figure.label) - labels.begin()) + 1;
      if (column > std::ssize(labels)) {
        labels.push_back(figure.label);
        grid->addWidget(plainLabel(qt(figure.label), "quiet"), 0, column);
        grid->setColumnStretch(column, 1);
      }
      QLabel* value = plainLabel(qt(figure.value), "heading");
      value->setObjectName(qt(figure.label));
      value->setToolTip(plainTip(qt(figure.detail) + ". " + qt(figure.definition)));
      grid->addWidget(value, row, column);
    }
  }
  grid->setColumnMinimumWidth(0, 64);
  QWidget* area = scrolling(table);
  area->setFixedHeight(table->sizeHint().height() * std::min(row + 1, kMostLinesInSight) / (row + 1));
  return area;
}

Figure gainFigure(const CaptureDocument& document) {
  constexpr std::string_view kDefinition =
      "How much shorter this is predicted to get with the fixes of all findings. It is no measurement.";
  const auto& explanation = document.findings().explanation;
  if (!explanation) return {"Predicted gain", "…", "", kDefinition};
  const Nanos length = explanation->shownTime();
  const Nanos gain = explanation->shownGainOfAll();
  const auto steps = static_cast<Nanos::rep>(document.shown().stepCount());
  return {"Predicted gain", formatShare(ratio(gain, std::max(length, Nanos(1)))),
          fmt::format("{} of {}{}{}", formatDuration(gain / steps), formatDuration(length / steps),
                      steps > 1 ? " a step" : "", explanation->leadsUntraced() ? " untraced" : ""),
          kDefinition};
}

void fill(QGridLayout& grid, const CaptureDocument& document) {
  const Analysis& shown = document.shown();
  const Report& report = shown.report();
  clearLayout(&grid);
  for (int column = 0; column < grid.columnCount(); ++column) grid.setColumnStretch(column, 0);
  int columns = 0;
  for (const Figure& figure : stepFiguresOf(shown)) grid.addWidget(tileOf(figure), 0, columns++);
  if (!report.ranks.empty()) {
    for (const Figure& figure : jobFiguresOf(report)) grid.addWidget(tileOf(figure), 0, columns++);
  } else if (report.devices.size() > 1) {
    grid.setColumnStretch(columns, 1);
    grid.addWidget(tableOf(shown), 0, columns++);
  } else if (!report.devices.empty()) {
    for (const Figure& figure : figuresOf(report.devices.front(), shown)) {
      // The step's own tiles say that already.
      if (figure.label == kBusyLabel && (shown.isSteady() || shown.step())) continue;
      grid.addWidget(tileOf(figure), 0, columns++);
    }
  }
  if (report.part && report.devices.empty()) {
    grid.addWidget(
        tileOf({"Span", "–", "no operations here", "No kernel, copy or memset ran in this stretch of time."}),
        0, columns++);
  }
  if (!report.devices.empty()) grid.addWidget(tileOf(gainFigure(document)), 0, columns++);
  for (const Figure& figure : runFiguresOf(report)) grid.addWidget(tileOf(figure), 0, columns++);
}

}  // namespace

QWidget* figureTiles(CaptureDocument& document) {
  auto* tiles = new QWidget;
  auto* grid = boxOf<QGridLayout>(tiles, {12, 10, 12, 6}, 8);
  const auto refresh = [grid, &document] { fill(*grid, document); };
  QObject::connect(&document, &CaptureDocument::reportChanged, tiles, refresh);
  QObject::connect(&document, &CaptureDocument::findingsChanged, tiles, refresh);
  refresh();
  return tiles;
}

}  // namespace overlapse::gui
