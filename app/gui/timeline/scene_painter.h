#pragma once

#include <QPainter>

#include "app/gui/timeline/text_cache.h"
#include "core/timeline/draw_list.h"
#include "core/timeline/wait_list.h"

namespace overlapse::gui {

inline constexpr double kRulerHeight = 24;
inline constexpr double kGutterWidth = 124;
inline constexpr double kRightMargin = 12;

/// The surface that a scene is painted on: the ruler at the top, and under it the rows, scrolled.
struct Canvas {
  QSizeF size;
  double scroll = 0;
  double pixelRatio = 1;

  /// Add it to a layout's y to get the canvas's.
  [[nodiscard]] double rowOffset() const { return kRulerHeight - scroll; }
  [[nodiscard]] Viewport viewportOf(Interval time) const {
    return {time, kGutterWidth, std::max(1.0, size.width() - kGutterWidth - kRightMargin)};
  }
  /// Rounds to a device pixel, so that edges stay sharp.
  [[nodiscard]] double snap(double position) const { return std::round(position * pixelRatio) / pixelRatio; }
};

/// Kernels from the bottom of `area` up, with transfers on top of them.
void paintLoad(QPainter& painter, const Load& load, const QRectF& area, const Palette& palette,
               double pixelRatio);

/// Paints draw lists, for the window and for exported pictures alike.
class ScenePainter {
public:
  /// Onto a background of the palette's surface colour, which the caller provides.
  void paint(QPainter& painter, const Scene& scene, const Canvas& canvas);

private:
  struct Pass;

  void paintRuler(const Pass& pass, std::span<const Tick> ticks);
  void paintRow(const Pass& pass, const LayoutRow& row, bool striped);
  void paintHeading(const Pass& pass, const LayoutRow& row, double middle);
  void paintStrip(const Pass& pass, const DrawList::Strip& strip);
  void paintWaits(const Pass& pass, std::span<const WaitBar> bars);
  void paintLabel(const Pass& pass, const DrawList::Box& box, double middle);
  void paintMarks(const Pass& pass, const DrawList::Strip& strip);
  void paintConcurrency(const Pass& pass, const DrawList::Concurrency& concurrency);
  void paintSms(const Pass& pass, const BlockImage& image);
  static void paintMemory(const Pass& pass, const DrawList::Memory& memory);

  TextCache labels_{pixelFont(12)};
  TextCache small_{pixelFont(11)};
  TextCache tiny_{pixelFont(10)};
  TextCache headings_{pixelFont(11, QFont::DemiBold)};
};

/// A line with a head at `to`, in the painter's pen.
void paintArrow(QPainter& painter, QPointF from, QPointF to);

}  // namespace overlapse::gui
