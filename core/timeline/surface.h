#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/timeline/palette.h"

namespace overlapse {

/// What a timeline is painted on: the window, a picture or SVG. Positions are in pixels from the top left.
class Surface {
public:
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Rect {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;

    [[nodiscard]] double width() const { return right - left; }
    [[nodiscard]] double height() const { return bottom - top; }
  };
  struct Stroke {
    Colour colour = Colour::None;
    double width = 1;
    bool dashed = false;
  };
  enum class Font : std::uint8_t { Label, Small, Tiny, Heading };

  static constexpr int pixelSizeOf(Font font) {
    if (font == Font::Label) return 12;
    return font == Font::Tiny ? 10 : 11;
  }

  Surface() = default;
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  virtual ~Surface() = default;

  /// In place of the clip before.
  virtual void clip(const Rect& area) = 0;
  /// With sharp edges. `tip` is for the pointer, on a surface that showsTips().
  virtual void fill(const Rect& area, Colour colour, std::string_view tip) = 0;
  /// Stretches lines of `width` pixels over the area.
  virtual void pixels(const Rect& area, std::span<const Colour> colours, std::size_t width) = 0;
  virtual void line(std::span<const Point> points, const Stroke& stroke) = 0;
  virtual void polygon(std::span<const Point> points, Colour fill, const Stroke& stroke) = 0;
  virtual void circle(Point centre, double radius, Colour fill, const Stroke& stroke) = 0;
  /// Left-aligned, centred on `at.y`, and cut short if it is wider than `room`. Returns its width.
  virtual double text(Font font, Point at, std::string_view text, Colour ink, double room) = 0;
  virtual double widthOf(Font font, std::string_view text) = 0;
  [[nodiscard]] virtual bool showsTips() const = 0;
};

}  // namespace overlapse
