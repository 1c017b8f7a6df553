#include "app/gui/timeline/scene_painter.h"

#include <cmath>

#include <QPaintEngine>

#include <fmt/format.h>

#include "app/gui/support/widgets.h"
#include "core/base/units.h"

namespace overlapse::gui {
namespace {

constexpr double kMargin = 12;
constexpr double kLabelPadding = 5;
constexpr double kLowestLabelled = 12;
constexpr double kLeastRoomToCut = 44;
constexpr double kRoomForDuration = 64;
constexpr double kMarkRadius = 4;

/// Fills the area under `heights` with as few rectangles as there are steps in it.
void paintSteps(QPainter& painter, std::span<const float> heights, double pixelsPerUnit, const QRectF& area,
                const QColor& colour, double pixelRatio) {
  const auto heightAt = [&](std::size_t i) {
    return heights[i] > 0 ? std::max(1.0, std::round(heights[i] * pixelsPerUnit * pixelRatio)) / pixelRatio
                          : 0;
  };
  const double columnWidth = area.width() / static_cast<double>(heights.size());
  for (std::size_t first = 0, last = 0; first < heights.size(); first = last) {
    const double height = heightAt(first);
    while (last < heights.size() && heightAt(last) == height) ++last;
    if (height == 0) continue;
    painter.fillRect(QRectF(area.left() + (static_cast<double>(first) * columnWidth), area.bottom() - height,
                            static_cast<double>(last - first) * columnWidth, height),
                     colour);
  }
}

}  // namespace

struct ScenePainter::Pass {
  QPainter& painter;
  const Scene& scene;
  const Canvas& canvas;
  const Palette& palette;

  [[nodiscard]] double y(double layoutY) const { return canvas.snap(layoutY + canvas.rowOffset()); }
  [[nodiscard]] double hairline() const { return 1 / std::max(1.0, std::floor(canvas.pixelRatio)); }

  void fill(double left, double top, double right, double bottom, Colour colour) const {
    painter.fillRect(QRectF(QPointF(left, top), QPointF(right, bottom)), qt(colour));
  }

  void ink(Colour colour) const {
    if (painter.pen().color() != qt(colour) || painter.pen().style() != Qt::SolidLine) {
      painter.setPen(qt(colour));
    }
  }
};

void paintLoad(QPainter& painter, const Load& load, const QRectF& area, const Palette& palette,
               double pixelRatio) {
  constexpr double kSoftening = 0.25;
  const double pixelsPerUnit = area.height() / load.scale();
  paintSteps(painter, load.all, pixelsPerUnit, area, qt(blend(kTransferColour, palette.surface, kSoftening)),
             pixelRatio);
  paintSteps(painter, load.kernels, pixelsPerUnit, area,
             qt(blend(kKernelColour, palette.surface, kSoftening)), pixelRatio);
}

void paintArrow(QPainter& painter, QPointF from, QPointF to) {
  constexpr double kHead = 6;
  const QLineF line(from, to);
  if (line.length() < kHead) return;
  const QPointF along = (to - from) * (kHead / line.length());
  const QPointF across(-along.y() / 2, along.x() / 2);
  painter.drawLine(from, to - along);
  painter.setBrush(painter.pen().color());
  painter.drawPolygon(QPolygonF({to, to - along + across, to - along - across}));
}

void ScenePainter::paint(QPainter& painter, const Scene& scene, const Canvas& canvas) {
  const Pass pass{painter, scene, canvas, scene.palette};
  const QRectF rows(0, kRulerHeight, canvas.size.width(), canvas.size.height() - kRulerHeight);
  const DrawList list = drawListOf(scene, canvas.scroll, canvas.scroll + rows.height(), canvas.pixelRatio);
  const auto ticks = ticksOf(scene.viewport, scene.origin());

  painter.save();
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
  paintRuler(pass, ticks);
  painter.setClipRect(rows);
  bool striped = true;
  for (const LayoutRow& row : scene.layout.rows) {
    striped = row.kind == LayoutRow::Kind::Heading || !striped;
    if (pass.y(row.top) < rows.bottom() && pass.y(row.top + row.height) > rows.top()) {
      paintRow(pass, row, striped);
    }
  }
  // Opaque, since Qt hands a tall blended line to its thread pool, at more cost than all the rows.
  const Colour gridLine = blend(scene.palette.surface, scene.palette.line, 0.55);
  for (const Tick& tick : ticks) {
    if (tick.label.empty()) continue;
    const double x = canvas.snap(tick.x);
    pass.fill(x, rows.top(), x + pass.hairline(), std::min(rows.bottom(), pass.y(scene.layout.height())),
              gridLine);
  }
  for (const auto& concurrency : list.concurrency) paintConcurrency(pass, concurrency);
  for (const auto& image : list.sms) paintSms(pass, image);
  for (const auto& memory : list.memory) paintMemory(pass, memory);
  paintWaits(pass, waitBarsOf(scene, canvas.scroll, canvas.scroll + rows.height()));
  for (const auto& strip : list.strips) paintStrip(pass, strip);

  painter.setClipRect(rows.adjusted(scene.viewport.left - kMarkRadius, 0, 0, 0));
  painter.setRenderHint(QPainter::Antialiasing);
  for (const auto& strip : list.strips) paintMarks(pass, strip);
  painter.setPen(QPen(qt(scene.palette.event), 1));
  for (const auto& arrow : list.arrows) {
    const double stop = arrow.toY > arrow.fromY ? -kMarkRadius : kMarkRadius;
    paintArrow(painter, {arrow.fromX, pass.y(arrow.fromY)}, {arrow.toX, pass.y(arrow.toY) + stop});
  }
  painter.setClipRect(rows);
  painter.setRenderHint(QPainter::Antialiasing, false);
  for (const auto& [left, right] : list.outside) {
    pass.fill(canvas.snap(left), rows.top(), canvas.snap(right), pass.y(scene.layout.height()),
              scene.palette.stripe);
  }
  for (const LayoutRow& row : scene.layout.rows) {
    if (row.kind == LayoutRow::Kind::Heading) paintRow(pass, row, true);
  }
  painter.restore();
}

void ScenePainter::paintRuler(const Pass& pass, std::span<const Tick> ticks) {
  const double width = pass.canvas.size.width();
  pass.fill(0, kRulerHeight - pass.hairline(), width, kRulerHeight, pass.palette.line);
  pass.ink(pass.palette.quietText);
  for (const Tick& tick : ticks) {
    const double x = pass.canvas.snap(tick.x);
    const bool major = !tick.label.empty();
    pass.fill(x, kRulerHeight - (major ? 16 : 4), x + pass.hairline(), kRulerHeight,
              blend(pass.palette.line, pass.palette.quietText, 0.25));
    if (major && x + 4 + small_.widthOf(tick.label) < width) {
      small_.draw(pass.painter, {x + 4, 11}, tick.label, width);
    }
  }
}

void ScenePainter::paintRow(const Pass& pass, const LayoutRow& row, bool striped) {
  const double top = pass.y(row.top);
  const double bottom = pass.y(row.top + row.height);
  const double width = pass.canvas.size.width();
  const double middle = (top + bottom) / 2;
  const bool heading = row.kind == LayoutRow::Kind::Heading;
  if (striped) pass.fill(0, top, width, bottom, heading ? pass.palette.chrome : pass.palette.stripe);
  if (row.height < kLowestLabelled - 2) return;
  if (heading) {
    paintHeading(pass, row, middle);
    return;
  }
  if (row.pinned) pass.fill(0, top, 3, bottom, pass.palette.accent);
  constexpr double kHeightForTwoLines = 32;
  const bool twoLines = !row.detail.empty() && row.height >= kHeightForTwoLines;
  const double room = kGutterWidth - kMargin - (row.kind == LayoutRow::Kind::Concurrency ? 22 : 6);
  pass.ink(pass.palette.text);
  (row.height < 16 ? tiny_ : labels_)
      .draw(pass.painter, {kMargin, middle - (twoLines ? 6 : 0)}, row.label, room);
  pass.ink(pass.palette.quietText);
  if (twoLines) tiny_.draw(pass.painter, {kMargin, middle + 8}, row.detail, room);
}

void ScenePainter::paintHeading(const Pass& pass, const LayoutRow& row, double middle) {
  constexpr double kIndent = kMargin + 12;
  const double room = pass.canvas.size.width() - kIndent - kMargin;
  pass.ink(pass.palette.quietText);
  const double used = headings_.draw(pass.painter, {kIndent, middle}, row.label, room) + kMargin;
  if (!row.detail.empty() && used < room) {
    small_.draw(pass.painter, {kIndent + used, middle}, row.detail, room - used);
  }
  const QPolygonF chevron(row.collapsed ? QList<QPointF>{{-1.5, -3}, {1.5, 0}, {-1.5, 3}}
                                        : QList<QPointF>{{-3, -1.5}, {0, 1.5}, {3, -1.5}});
  pass.painter.setRenderHint(QPainter::Antialiasing);
  pass.painter.drawPolyline(chevron.translated(kMargin + 3, middle));
  pass.painter.setRenderHint(QPainter::Antialiasing, false);
}

void ScenePainter::paintStrip(const Pass& pass, const DrawList::Strip& strip) {
  const double top = pass.y(strip.band->top);
  const double bottom = std::max(pass.y(strip.band->top + strip.band->height), top + pass.hairline());
  for (const DrawList::Box& box : strip.boxes) {
    // The last pixel stays free, so that neighbours of one colour do not run together.
    const double left = pass.canvas.snap(box.left);
    pass.fill(left, top, std::max(pass.canvas.snap(box.right) - pass.hairline(), left + pass.hairline()),
              bottom, box.fill);
  }
  if (bottom - top >= kLowestLabelled) {
    for (const DrawList::Box& box : strip.boxes) paintLabel(pass, box, (top + bottom) / 2);
  }
  for (const auto& [left, right] : strip.underlines) {
    pass.fill(pass.canvas.snap(left), bottom, pass.canvas.snap(std::max(right, left + 2)), bottom + 3,
              pass.palette.failure);
  }
  if (strip.columns.empty()) return;
  // One repeated line of pixels is many times quicker than a rectangle for each.
  const QImage line(reinterpret_cast<const uchar*>(strip.columns.data()),
                    static_cast<int>(strip.columns.size()), 1, QImage::Format_ARGB32);
  const Viewport& viewport = pass.scene.viewport;
  // Premultiplied pixels blend quickest, but Qt writes them into a PDF as if they were not.
  const bool raster = pass.painter.paintEngine()->type() == QPaintEngine::Raster;
  QBrush brush(raster ? line.convertToFormat(QImage::Format_ARGB32_Premultiplied) : line.copy());
  brush.setTransform(QTransform::fromTranslate(viewport.left, top)
                         .scale(viewport.width / line.width(), 1 / pass.canvas.pixelRatio));
  pass.painter.fillRect(QRectF(viewport.left, top, viewport.width, bottom - top), brush);
}

void ScenePainter::paintWaits(const Pass& pass, std::span<const WaitBar> bars) {
  for (const WaitBar& bar : bars) {
    const Colour colour = colourOf(bar.cause);
    pass.fill(pass.canvas.snap(bar.left), pass.y(bar.top), pass.canvas.snap(bar.right),
              pass.y(bar.top + bar.height), colour);
    const std::string_view name = spell(bar.cause);
    if (!bar.hasRoom || bar.right - bar.left < kLeastRoomToCut ||
        bar.right - bar.left < tiny_.widthOf(name) + (2 * kLabelPadding)) {
      continue;
    }
    pass.ink(blend(colour, pass.palette.text, 0.3));
    tiny_.draw(pass.painter, {bar.left + kLabelPadding, pass.y(bar.top) - 7}, name, bar.right - bar.left);
  }
}

void ScenePainter::paintLabel(const Pass& pass, const DrawList::Box& box, double middle) {
  const double room = box.right - box.left - (2 * kLabelPadding);
  if (room < kLowestLabelled) return;
  const Trace& trace = pass.scene.trace();
  std::string_view name = trace.shownName(trace.nameOf(box.item));
  if (small_.widthOf(name) > room) name = shortNameOf(trace, box.item);
  if (room < kLeastRoomToCut && small_.widthOf(name) > room) return;

  const bool faded = pass.scene.colours.faded(trace.nameOf(box.item));
  const Colour ink = blend(inkOn(box.fill), box.fill, faded ? 0.6 : 0);
  pass.ink(ink);
  const double used = small_.draw(pass.painter, {box.left + kLabelPadding, middle}, name, room);
  if (room - used < kRoomForDuration) return;
  pass.ink(blend(ink, box.fill, 0.25));
  small_.draw(pass.painter, {box.left + kLabelPadding + used + 7, middle}, formatDuration(box.time.length()),
              room - used);
}

void ScenePainter::paintMarks(const Pass& pass, const DrawList::Strip& strip) {
  QPainter& painter = pass.painter;
  const double y = pass.y(strip.band->middle());
  const double radius = std::clamp(strip.band->height / 2, 1.5, kMarkRadius);
  for (const DrawList::Hold& hold : strip.holds) {
    painter.setPen(QPen(qt(withAlpha(pass.palette.event, 0.6)), 1, Qt::DashLine));
    painter.drawLine(QPointF(hold.left, y), QPointF(hold.right, y));
  }
  for (std::size_t i = 0; i < strip.marks.size(); ++i) {
    const DrawList::Mark& mark = strip.marks[i];
    painter.setPen(QPen(qt(mark.fill), 1.2));
    painter.setBrush(qt(mark.isWait ? pass.palette.surface : mark.fill));
    if (mark.isWait) {
      painter.drawEllipse(QPointF(mark.x, y), radius - 1, radius - 1);
    } else {
      painter.drawPolygon(QPolygonF(
          {{mark.x - radius, y}, {mark.x, y - radius}, {mark.x + radius, y}, {mark.x, y + radius}}));
    }
    if (mark.count == 1 || radius < kMarkRadius - 1) continue;
    const std::string count = "×" + formatCount(mark.count);
    const double left = mark.x - radius - 3 - tiny_.widthOf(count);
    if (left > (i == 0 ? pass.scene.viewport.left : strip.marks[i - 1].x + radius)) {
      tiny_.draw(painter, {left, y + 1}, count, kGutterWidth);
    }
  }
}

void ScenePainter::paintConcurrency(const Pass& pass, const DrawList::Concurrency& concurrency) {
  const LayoutRow& row = *concurrency.row;
  const Viewport& viewport = pass.scene.viewport;
  const double padding = std::min(7.0, row.height / 6);
  const QRectF area(QPointF(viewport.left, pass.y(row.top + padding)),
                    QPointF(viewport.right(), pass.y(row.top + row.height - padding)));
  paintLoad(pass.painter, concurrency.load, area, pass.palette, pass.canvas.pixelRatio);

  const int scale = concurrency.load.scale();
  constexpr double kClosestLevels = 5;
  for (int level = 1; level < scale && area.height() / scale >= kClosestLevels; ++level) {
    const double y = pass.canvas.snap(area.bottom() - (area.height() * level / scale));
    pass.fill(area.left(), y, area.right(), y + pass.hairline(), withAlpha(pass.palette.surface, 0.6));
  }
  pass.fill(area.left(), area.bottom(), area.right(), area.bottom() + pass.hairline(), pass.palette.line);
  if (area.height() < kLowestLabelled) return;
  pass.ink(pass.palette.quietText);
  const std::string top = fmt::to_string(scale);
  tiny_.draw(pass.painter, {area.left() - 5 - tiny_.widthOf(top), area.top() + 2}, top, kGutterWidth);
  tiny_.draw(pass.painter, {area.left() - 5 - tiny_.widthOf("0"), area.bottom() - 2}, "0", kGutterWidth);
}

void ScenePainter::paintSms(const Pass& pass, const BlockImage& image) {
  const LayoutRow& row = *image.row;
  const Viewport& viewport = pass.scene.viewport;
  const QRectF area(QPointF(viewport.left, pass.y(row.top)),
                    QPointF(viewport.right(), pass.y(row.top + row.height)));
  const QImage pixels(reinterpret_cast<const uchar*>(image.pixels.data()), static_cast<int>(image.width),
                      static_cast<int>(image.height), QImage::Format_ARGB32);
  const bool raster = pass.painter.paintEngine()->type() == QPaintEngine::Raster;
  pass.painter.drawImage(
      area, raster ? pixels.convertToFormat(QImage::Format_ARGB32_Premultiplied) : pixels.copy());

  constexpr double kLowestRuled = 6;
  for (std::uint32_t sm = 1; sm < row.sms && area.height() / row.sms >= kLowestRuled; ++sm) {
    const double y = pass.y(row.top + (row.height * sm / row.sms));
    pass.fill(area.left(), y, area.right(), y + pass.hairline(), pass.palette.surface);
  }
  pass.ink(pass.palette.quietText);
  for (const auto& [text, y] : {std::pair(std::string("0"), area.top() + 5),
                                std::pair(fmt::to_string(row.sms - 1), area.bottom() - 6)}) {
    tiny_.draw(pass.painter, {area.left() - 5 - tiny_.widthOf(text), y}, text, kGutterWidth);
  }
}

void ScenePainter::paintMemory(const Pass& pass, const DrawList::Memory& memory) {
  const LayoutRow& row = *memory.row;
  const Viewport& viewport = pass.scene.viewport;
  const double padding = std::min(7.0, row.height / 6);
  const QRectF area(QPointF(viewport.left, pass.y(row.top + padding)),
                    QPointF(viewport.right(), pass.y(row.top + row.height - padding)));
  paintSteps(pass.painter, memory.heights, area.height(), area,
             qt(blend(kMemoryColour, pass.palette.surface, 0.2)), pass.canvas.pixelRatio);
  pass.fill(area.left(), area.bottom(), area.right(), area.bottom() + pass.hairline(), pass.palette.line);
}

}  // namespace overlapse::gui
