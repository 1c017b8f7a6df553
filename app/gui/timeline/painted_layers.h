#pragma once

#include <functional>

#include <qcustomplot.h>

// Adapters that let a function paint on one of QCustomPlot's layers. The plot owns them.
namespace overlapse::gui {

using PaintFunction = std::function<void(QPainter&)>;

/// It has no data of QCustomPlot's kind: keys there are doubles, too coarse for nanoseconds since 1970.
class PaintedPlottable : public QCPAbstractPlottable {
public:
  PaintedPlottable(QCustomPlot& plot, PaintFunction paint)
      : QCPAbstractPlottable(plot.xAxis, plot.yAxis), paint_(std::move(paint)) {}

  double selectTest(const QPointF& /*position*/, bool /*onlySelectable*/,
                    QVariant* /*details*/) const override {
    return -1;
  }
  QCPRange getKeyRange(bool& found, QCP::SignDomain /*domain*/) const override { return noRange(found); }
  QCPRange getValueRange(bool& found, QCP::SignDomain /*domain*/, const QCPRange& /*keys*/) const override {
    return noRange(found);
  }

protected:
  [[nodiscard]] QRect clipRect() const override { return mParentPlot->viewport().adjusted(0, 0, 0, 2); }
  void draw(QCPPainter* painter) override {
    painter->setAntialiasing(false);  // Which also undoes its half-pixel shift.
    paint_(*painter);
  }
  void drawLegendIcon(QCPPainter* /*painter*/, const QRectF& /*rect*/) const override {}

private:
  static QCPRange noRange(bool& found) {
    found = false;
    return {};
  }

  PaintFunction paint_;
};

class PaintedOverlay : public QCPLayerable {
public:
  static constexpr const char* kLayer = "overlay";

  PaintedOverlay(QCustomPlot& plot, PaintFunction paint)
      : QCPLayerable(&plot, kLayer), paint_(std::move(paint)) {}

protected:
  void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
  void draw(QCPPainter* painter) override { paint_(*painter); }

private:
  PaintFunction paint_;
};

}  // namespace overlapse::gui
