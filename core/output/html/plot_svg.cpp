#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/output/html/markup.h"
#include "core/output/html/svg.h"

namespace overlapse {
namespace {

using markup::Svg;

/// Maps values onto pixels.
class Ruler {
public:
  Ruler(Plot::Scale scale, const std::vector<double>& values, bool fromZero, double from, double to)
      : scale_(std::move(scale)), from_(from), to_(to) {
    const auto [least, most] = std::ranges::minmax(values);
    scale_.logarithmic = scale_.logarithmic && least > 0;
    low_ = scale_.logarithmic ? least / (fromZero ? 2 : 1.1) : std::min(fromZero ? 0 : least, most - 1e-9);
    high_ = scale_.logarithmic
                ? most * 1.1
                : std::max(most + ((most - low_) * 0.03), scale_.unit == Unit::Share ? 1 : 1e-9);
  }

  [[nodiscard]] double at(double value) const {
    const auto bent = [&](double v) { return scale_.logarithmic ? std::log(v) : v; };
    return std::lerp(from_, to_,
                     (bent(std::clamp(value, low_, high_)) - bent(low_)) / (bent(high_) - bent(low_)));
  }

  [[nodiscard]] std::vector<double> ticks() const {
    const double base = scale_.unit == Unit::Bytes ? 2 : 10;
    const auto powerBelow = [base](double value) {
      return std::pow(base, std::floor(std::log(value) / std::log(base)));
    };
    std::vector<double> ticks;
    if (scale_.logarithmic) {
      const double factor = std::max(base, powerBelow(std::pow(high_ / low_, 0.25)));
      for (int i = 0; powerBelow(low_) * std::pow(factor, i) <= high_; ++i) {
        ticks.push_back(powerBelow(low_) * std::pow(factor, i));
      }
    } else {
      const double wanted = (high_ - low_) / 3;
      const double step =
          powerBelow(wanted) *
          (wanted >= 5 * powerBelow(wanted) ? 5 : std::min(2.0, std::floor(wanted / powerBelow(wanted))));
      for (int i = 0; i < 10; ++i) ticks.push_back((std::floor(low_ / step) + i) * step);
    }
    std::erase_if(ticks, [&](double tick) { return tick < low_ || tick > high_; });
    return ticks;
  }

private:
  Plot::Scale scale_;
  double from_;
  double to_;
  double low_ = 0;
  double high_ = 1;
};

std::string tipOf(const Plot& plot, const Plot::Series& series, const Plot::Datum& datum) {
  return fmt::format("{}{}{}: {}", series.name, series.name.empty() ? "" : ", ", plot.labelOf(datum),
                     formatValue(plot.y.unit, datum.y));
}

std::vector<double> heightsOf(const Plot& plot) {
  std::vector<double> values;
  std::map<double, double> stacks;
  for (const Plot::Series& series : plot.series) {
    for (const Plot::Datum& datum : series.data) {
      values.insert(values.end(), {datum.y, plot.kind == Plot::Kind::StackedBars ? stacks[datum.x] += datum.y
                                                                                 : datum.high});
      values.insert(values.end(), datum.outliers.begin(), datum.outliers.end());
    }
  }
  return values;
}

std::string barsSvg(const Plot& plot, const Palette& palette, double width) {
  constexpr double kRow = 22;
  constexpr double kNames = 220;
  const double bottom = kRow * static_cast<double>(plot.categories.size());
  const Ruler values(plot.y, heightsOf(plot), true, kNames, width - 70);
  Svg svg(width, bottom + 22, plot.title);
  for (const double tick : values.ticks()) {
    svg.rect({values.at(tick), 0}, 1, bottom, palette.line);
    svg.text({values.at(tick), bottom + 10}, formatValue(plot.y.unit, tick), palette.quietText, 80,
             Svg::Anchor::Middle);
  }
  std::map<double, double> ends;
  for (const Plot::Series& series : plot.series) {
    for (const Plot::Datum& datum : series.data) {
      const double left = values.at(ends[datum.x]);
      svg.rect({left, (datum.x * kRow) + 4}, values.at(ends[datum.x] += datum.y) - left, kRow - 8,
               seriesColour(series.look), tipOf(plot, series, datum));
      if (plot.kind == Plot::Kind::Bars) {
        svg.rect({values.at(datum.low), (datum.x + 0.5) * kRow}, values.at(datum.high) - values.at(datum.low),
                 1, palette.text);
      }
    }
  }
  for (const auto& [x, end] : ends) {
    svg.text({kNames - 8, (x + 0.5) * kRow}, plot.categories.at(static_cast<std::size_t>(x)), palette.text,
             kNames - 16, Svg::Anchor::End);
    svg.text({width - 2, (x + 0.5) * kRow}, formatValue(plot.y.unit, end), palette.text, 70,
             Svg::Anchor::End);
  }
  return std::move(svg).finish();
}

void drawSeries(Svg& svg, const Plot& plot, const Plot::Series& series, const Ruler& keys,
                const Ruler& values) {
  const Colour colour = seriesColour(series.look);
  std::vector<Svg::Point> line;
  std::vector<Svg::Point> spread;
  for (const Plot::Datum& datum : series.data) {
    const Svg::Point point{keys.at(datum.x), values.at(datum.y)};
    if (plot.kind == Plot::Kind::Histogram) {
      svg.rect(point, keys.at(datum.x * kBinFactor) - point.x, values.at(0) - point.y,
               withAlpha(colour, series.dashed ? 0.25 : 0.45), tipOf(plot, series, datum));
      continue;
    }
    line.push_back(point);
    spread.insert(spread.begin(), {point.x, values.at(datum.low)});
    spread.push_back({point.x, values.at(datum.high)});
    svg.circle(point, 2.5, series.dashed ? withAlpha(colour, 0.1) : colour, colour,
               tipOf(plot, series, datum));
    for (const double outlier : datum.outliers) {
      svg.circle({point.x, values.at(outlier)}, 2, Colour::None, withAlpha(colour, 0.6));
    }
  }
  svg.area(spread, withAlpha(colour, 0.15));
  svg.line(line, colour, 1.6, series.dashed);
}

}  // namespace

std::string plotSvg(const Plot& plot, const Palette& palette, bool wide) {
  constexpr double kLeft = 70;
  constexpr double kBottom = 240;
  const double width = wide ? 1200 : 590;
  if (plot.hasBars()) return barsSvg(plot, palette, width);
  std::vector<double> xs;
  for (const Plot::Series& series : plot.series) {
    for (const Plot::Datum& datum : series.data) {
      xs.insert(xs.end(), {datum.x, datum.x * (plot.kind == Plot::Kind::Histogram ? kBinFactor : 1)});
    }
  }
  const Ruler keys(plot.x, xs, false, kLeft + 6, width - 24);
  const Ruler values(plot.y, heightsOf(plot), true, kBottom, 8);
  Svg svg(width, kBottom + 38, plot.title);
  for (const double tick : values.ticks()) {
    svg.rect({kLeft, values.at(tick)}, width - kLeft - 20, 1, palette.line);
    svg.text({kLeft - 6, values.at(tick)}, formatValue(plot.y.unit, tick), palette.quietText, kLeft,
             Svg::Anchor::End);
  }
  for (const double tick : keys.ticks()) {
    svg.text({keys.at(tick), kBottom + 12}, formatValue(plot.x.unit, tick), palette.quietText, 80,
             Svg::Anchor::Middle);
  }
  svg.text({(kLeft + width) / 2, kBottom + 29}, plot.x.label, palette.quietText, width / 2,
           Svg::Anchor::Middle);
  for (const Plot::Series& series : plot.series) drawSeries(svg, plot, series, keys, values);
  return std::move(svg).finish();
}

}  // namespace overlapse
