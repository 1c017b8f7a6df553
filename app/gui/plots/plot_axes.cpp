#include "app/gui/plots/plot_axes.h"

#include <cmath>
#include <map>

#include "app/gui/support/widgets.h"
#include "app/gui/timeline/text_cache.h"

namespace overlapse::gui {
namespace {

/// "1 ms" for "1.00 ms".
QString tickLabel(Unit unit, double value) {
  static const QRegularExpression kIdleZeros(R"((\.\d*[1-9])0+(?!\d)|\.0+(?!\d))");
  return value == 0 && unit != Unit::Share ? "0" : qt(formatValue(unit, value)).replace(kIdleZeros, R"(\1)");
}

template <typename Ticker>
class UnitTicker : public Ticker {
public:
  explicit UnitTicker(Unit unit) : unit_(unit) {}

protected:
  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
    return tickLabel(unit_, tick);
  }

  double getTickStep(const QCPRange& range) override {
    const double step = Ticker::getTickStep(range);
    if (unit_ == Unit::Bytes) return std::exp2(std::max(0.0, std::round(std::log2(step))));
    return unit_ == Unit::Count || unit_ == Unit::Duration ? std::max(1.0, std::floor(step)) : step;
  }

private:
  Unit unit_;
};

void setScale(QCPAxis& axis, const Plot::Scale& scale, bool doubles) {
  if (!scale.logarithmic) {
    axis.setTicker(QSharedPointer<UnitTicker<QCPAxisTicker>>::create(scale.unit));
    axis.ticker()->setTickCount(4);
    return;
  }
  const auto ticker = QSharedPointer<UnitTicker<QCPAxisTickerLog>>::create(scale.unit);
  ticker->setLogBase(doubles || scale.unit == Unit::Bytes ? 2 : 10);
  ticker->setTickCount(scale.unit == Unit::Bytes ? 4 : 5);
  axis.setScaleType(QCPAxis::stLogarithmic);
  axis.setTicker(ticker);
}

/// With room for markers at both ends.
QCPRange padded(QCPRange range, bool logarithmic) {
  constexpr double kPadding = 0.04;
  if (!logarithmic) {
    const double room = range.size() > 0 ? range.size() * kPadding : 1;
    return {range.lower - room, range.upper + room};
  }
  const double factor = std::max(1.1, std::pow(range.upper / range.lower, kPadding));
  return {range.lower / factor, range.upper * factor};
}

QCPRange valueRange(const Plot& plot) {
  QCPRange range;
  range.lower = std::numeric_limits<double>::max();
  std::map<double, double> stacks;
  for (const Plot::Series& series : plot.series) {
    for (const Plot::Datum& datum : series.data) {
      const double top = plot.kind == Plot::Kind::StackedBars
                             ? stacks[datum.x] += datum.y
                             : std::max(datum.high, datum.outliers.empty() ? 0 : datum.outliers.front());
      range.upper = std::max(range.upper, top);
      range.lower = std::min(range.lower, datum.low > 0 ? datum.low : datum.y);
    }
  }
  constexpr double kHeadroom = 0.05;
  if (!plot.y.logarithmic) {
    const double top = std::max(plot.y.unit == Unit::Share ? 1 : range.upper, 1e-9);
    const bool markersAtZero = plot.kind == Plot::Kind::Lines && range.lower < top * kHeadroom;
    return {markersAtZero ? -top * kHeadroom / 2 : 0, top * (1 + kHeadroom)};
  }
  const double lower =
      plot.kind == Plot::Kind::Histogram ? 0.6 : std::pow(10, std::floor(std::log10(range.lower * 0.9)));
  return {lower, std::max(range.upper * std::pow(range.upper / lower, kHeadroom), lower * 20)};
}

void setUpKeys(const Plot& plot, QCPAxis& axis) {
  if (plot.hasBars()) {
    constexpr int kWidestName = 210;
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    for (std::size_t i = 0; i < plot.categories.size(); ++i) {
      names->addTick(static_cast<double>(i),
                     QFontMetrics(axis.tickLabelFont())
                         .elidedText(qt(plot.categories[i]), Qt::ElideMiddle, kWidestName));
    }
    axis.setTicker(names);
    axis.setRange(-0.6, static_cast<double>(plot.categories.size()) - 0.4);
    axis.setRangeReversed(true);
    axis.grid()->setVisible(false);
    return;
  }
  std::vector<double> xs;
  for (const Plot::Series& series : plot.series) {
    std::ranges::transform(series.data, std::back_inserter(xs), &Plot::Datum::x);
  }
  const auto isPowerOfTwo = [](double x) { return x >= 1 && std::exp2(std::round(std::log2(x))) == x; };
  setScale(axis, plot.x, plot.x.unit == Unit::Count && std::ranges::all_of(xs, isPowerOfTwo));
  axis.setLabel(qt(plot.x.label));
  QCPRange range(std::ranges::min(xs),
                 std::ranges::max(xs) * (plot.kind == Plot::Kind::Histogram ? kBinFactor : 1));
  if (plot.x.unit == Unit::Share) range = {0, 1};
  if (plot.kind == Plot::Kind::Histogram) {
    range = {std::pow(10, std::floor(std::log10(range.lower))),
             std::pow(10, std::ceil(std::log10(range.upper)))};
  }
  axis.setRange(padded(range, plot.x.logarithmic));
}

}  // namespace

void setUpAxes(const Plot& plot, const Palette& palette, QCPAxis& keys, QCPAxis& values) {
  for (QCPAxis* axis : {&keys, &values}) {
    axis->setBasePen(axis == &keys ? QPen(qt(blend(palette.line, palette.quietText, 0.4))) : QPen(Qt::NoPen));
    axis->setTickPen(Qt::NoPen);
    axis->setSubTicks(false);
    axis->setTickLabelFont(pixelFont(11));
    axis->setTickLabelColor(qt(axis == &keys && plot.hasBars() ? palette.text : palette.quietText));
    axis->setLabelFont(pixelFont(11));
    axis->setLabelColor(qt(palette.quietText));
    axis->setLabelPadding(2);
    axis->grid()->setPen(QPen(qt(blend(palette.surface, palette.line, 0.7))));
    axis->grid()->setZeroLinePen(Qt::NoPen);
  }
  setUpKeys(plot, keys);
  setScale(values, plot.y, false);
  values.setRange(valueRange(plot));
  if (plot.kind == Plot::Kind::Histogram) values.setLabel(qt(plot.y.label));
}

}  // namespace overlapse::gui
