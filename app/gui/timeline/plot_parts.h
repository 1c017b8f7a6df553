#pragma once

#include <functional>

#include <qcustomplot.h>

// What the timeline plugs into QCustomPlot. The plot owns both.
namespace overlapse::gui {

using PaintFunction = std::function<void(QPainter&)>;

/// Lets a function paint. It has no data of QCustomPlot's kind: keys there are doubles, too coarse for
/// nanoseconds since 1970.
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

/// A paint buffer that is cleared to the background and copied to the window. The stock one is cleared to
/// transparent and blended over a filled window, which takes twice the passes over its pixels.
class OpaqueBuffer : public QCPAbstractPaintBuffer {
public:
  OpaqueBuffer(double pixelRatio, std::function<QColor()> background)
      : QCPAbstractPaintBuffer({}, pixelRatio), background_(std::move(background)) {}

  QCPPainter* startPainting() override { return new QCPPainter(&image_); }
  void clear(const QColor& /*colour*/) override { image_.fill(background_()); }

  void draw(QCPPainter* painter) const override {
    painter->setCompositionMode(QPainter::CompositionMode_Source);
    painter->drawImage(0, 0, image_);
    painter->setCompositionMode(QPainter::CompositionMode_SourceOver);
  }

protected:
  void reallocateBuffer() override {
    setInvalidated();
    image_ = QImage(mSize * mDevicePixelRatio, QImage::Format_ARGB32_Premultiplied);
    image_.setDevicePixelRatio(mDevicePixelRatio);
    OpaqueBuffer::clear({});
  }

private:
  std::function<QColor()> background_;
  QImage image_;
};

}  // namespace overlapse::gui
