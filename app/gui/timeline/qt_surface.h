#pragma once

#include <array>

#include <QPainter>

#include "app/gui/timeline/text_cache.h"
#include "core/timeline/scene_painter.h"

namespace overlapse::gui {

/// The timeline's texts, laid out once. Keep it from frame to frame.
class SurfaceFonts {
public:
  TextCache& operator[](Surface::Font font) { return caches_.at(static_cast<std::size_t>(font)); }

private:
  static TextCache cacheOf(Surface::Font font);

  std::array<TextCache, 4> caches_{cacheOf(Surface::Font::Label), cacheOf(Surface::Font::Small),
                                   cacheOf(Surface::Font::Tiny), cacheOf(Surface::Font::Heading)};
};

/// Paints with a QPainter, which it leaves as it found it.
class QtSurface final : public Surface {
public:
  QtSurface(QPainter& painter, SurfaceFonts& fonts, double pixelRatio);
  ~QtSurface() override;
  QtSurface(const QtSurface&) = delete;
  QtSurface& operator=(const QtSurface&) = delete;

  void clip(const Rect& area) override;
  void fill(const Rect& area, Colour colour, std::string_view tip) override;
  void pixels(const Rect& area, std::span<const Colour> colours, std::size_t width) override;
  void line(std::span<const Point> points, const Stroke& stroke) override;
  void polygon(std::span<const Point> points, Colour fill, const Stroke& stroke) override;
  void circle(Point centre, double radius, Colour fill, const Stroke& stroke) override;
  double text(Font font, Point at, std::string_view text, Colour ink, double room) override;
  double widthOf(Font font, std::string_view text) override { return (*fonts_)[font].widthOf(text); }
  [[nodiscard]] bool showsTips() const override { return false; }

private:
  void smooth(bool on);
  void usePen(const Stroke& stroke);

  QPainter* painter_;
  SurfaceFonts* fonts_;
  double pixelRatio_;
  bool smooth_ = false;
};

/// For a picture that is painted once, with the canvas's corner at `corner`.
void paintSceneAt(QPainter& painter, QPointF corner, const Scene& scene, const Canvas& canvas);

}  // namespace overlapse::gui
