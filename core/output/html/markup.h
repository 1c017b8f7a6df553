#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/timeline/palette.h"

namespace overlapse::markup {

/// For an element's content or an attribute's value.
std::string escaped(std::string_view text);

/// "#rrggbbaa".
std::string css(Colour colour);

/// Builds one SVG picture that scales with the page. All text that it is given is escaped.
class Svg {
public:
  enum class Anchor : std::uint8_t { Start, Middle, End };

  struct Point {
    double x = 0;
    double y = 0;
  };

  /// Browsers have fonts of their own, so widths are estimates.
  static constexpr double kLetterWidth = 6.2;

  Svg(double width, double height, std::string_view description);

  void rect(Point corner, double width, double height, Colour fill, std::string_view tip = {});
  void circle(Point centre, double radius, Colour fill, Colour edge, std::string_view tip = {});
  void line(std::span<const Point> points, Colour ink, double weight, bool dashed = false);
  void area(std::span<const Point> points, Colour fill);
  /// Centred on `at.y`, and cut short to `room`.
  void text(Point at, std::string_view text, Colour ink, double room, Anchor anchor = Anchor::Start);

  std::string finish() && { return std::move(text_) + "</svg>\n"; }

private:
  std::string text_;
};

}  // namespace overlapse::markup
