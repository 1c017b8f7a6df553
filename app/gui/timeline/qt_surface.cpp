#include "app/gui/timeline/qt_surface.h"

#include <QPaintEngine>

#include "app/gui/support/widgets.h"

namespace overlapse::gui {
namespace {

QRectF qtRect(const Surface::Rect& area) {
  return {QPointF(area.left, area.top), QPointF(area.right, area.bottom)};
}

QPolygonF qtPolygon(std::span<const Surface::Point> points) {
  QPolygonF polygon;
  polygon.reserve(std::ssize(points));
  for (const auto& [x, y] : points) polygon.append({x, y});
  return polygon;
}

}  // namespace

TextCache SurfaceFonts::cacheOf(Surface::Font font) {
  return TextCache(pixelFont(Surface::pixelSizeOf(font),
                             font == Surface::Font::Heading ? QFont::DemiBold : QFont::Normal));
}

QtSurface::QtSurface(QPainter& painter, SurfaceFonts& fonts, double pixelRatio)
    : painter_(&painter), fonts_(&fonts), pixelRatio_(pixelRatio) {
  painter.save();
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform, false);
}

QtSurface::~QtSurface() {
  painter_->restore();
}

void QtSurface::clip(const Rect& area) {
  smooth(false);
  painter_->setClipRect(qtRect(area));
}

void QtSurface::fill(const Rect& area, Colour colour, std::string_view /*tip*/) {
  smooth(false);
  painter_->fillRect(qtRect(area), qt(colour));
}

void QtSurface::pixels(const Rect& area, std::span<const Colour> colours, std::size_t width) {
  if (colours.empty()) return;
  smooth(false);
  const QImage borrowed(reinterpret_cast<const uchar*>(colours.data()), static_cast<int>(width),
                        static_cast<int>(colours.size() / width), QImage::Format_ARGB32);
  // Premultiplied pixels blend quickest, but Qt writes them into a PDF as if they were not.
  const bool raster = painter_->paintEngine()->type() == QPaintEngine::Raster;
  const QImage image =
      raster ? borrowed.convertToFormat(QImage::Format_ARGB32_Premultiplied) : borrowed.copy();
  if (image.height() > 1) {
    painter_->drawImage(qtRect(area), image);
    return;
  }
  // One line is many times quicker to repeat than to stretch.
  QBrush brush(image);
  brush.setTransform(
      QTransform::fromTranslate(area.left, area.top).scale(area.width() / image.width(), 1 / pixelRatio_));
  painter_->fillRect(qtRect(area), brush);
}

void QtSurface::line(std::span<const Point> points, const Stroke& stroke) {
  smooth(true);
  usePen(stroke);
  painter_->drawPolyline(qtPolygon(points));
}

void QtSurface::polygon(std::span<const Point> points, Colour fill, const Stroke& stroke) {
  smooth(true);
  usePen(stroke);
  painter_->setBrush(qt(fill));
  painter_->drawPolygon(qtPolygon(points));
}

void QtSurface::circle(Point centre, double radius, Colour fill, const Stroke& stroke) {
  smooth(true);
  usePen(stroke);
  painter_->setBrush(qt(fill));
  painter_->drawEllipse(QPointF(centre.x, centre.y), radius, radius);
}

double QtSurface::text(Font font, Point at, std::string_view text, Colour ink, double room) {
  usePen({ink});
  return (*fonts_)[font].draw(*painter_, {at.x, at.y}, text, room);
}

void QtSurface::smooth(bool on) {
  if (std::exchange(smooth_, on) != on) painter_->setRenderHint(QPainter::Antialiasing, on);
}

void QtSurface::usePen(const Stroke& stroke) {
  const Qt::PenStyle style = stroke.dashed ? Qt::DashLine : Qt::SolidLine;
  const QPen& pen = painter_->pen();
  if (pen.color() == qt(stroke.colour) && pen.style() == style && pen.widthF() == stroke.width) return;
  painter_->setPen(QPen(qt(stroke.colour), stroke.width, style));
}

void paintSceneAt(QPainter& painter, QPointF corner, const Scene& scene, const Canvas& canvas) {
  SurfaceFonts fonts;
  QtSurface surface(painter, fonts, canvas.pixelRatio);
  painter.translate(canvas.snap(corner.x()), canvas.snap(corner.y()));
  paintScene(surface, scene, canvas);
}

}  // namespace overlapse::gui
