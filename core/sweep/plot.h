#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/units.h"
#include "core/sweep/measure.h"

namespace overlapse {

/// A share is of 1. The spellings end the names of CSV columns and JSON keys.
enum class Unit : std::uint8_t { Count, Bytes, Duration, Share, Factor, Bandwidth };
template <>
inline constexpr auto kSpellings<Unit> = spellings("count", "bytes", "ns", "share", "factor", "gb_per_s");

std::string formatValue(Unit unit, double value);

/// What to draw, whoever draws it.
struct Plot {
  enum class Kind : std::uint8_t { Lines, Bars, StackedBars, Histogram };

  struct Scale {
    std::string label;
    Unit unit = Unit::Count;
    bool logarithmic = false;
  };

  struct Datum {
    /// For bars, the position in `categories`; for a histogram, the lower edge of a bin.
    double x = 0;
    double y = 0;
    /// The spread that is drawn around `y`.
    double low = 0;
    double high = 0;
    std::size_t samples = 1;
    /// The largest first.
    std::vector<double> outliers;
    /// The point of the capture that it comes from, if it comes from one.
    std::optional<std::size_t> point;
  };

  struct Series {
    std::string name;
    /// By x.
    std::vector<Datum> data;
    /// Picks its colour and its marker, which it has in every plot of one answer.
    std::size_t look = 0;
    /// The second of two captures.
    bool dashed = false;
  };

  /// What --plot and the CSV call it.
  std::string key;
  std::string title;
  /// A line on what the marks stand for.
  std::string method;
  Kind kind = Kind::Lines;
  Scale x;
  Scale y;
  std::vector<std::string> categories;
  std::vector<Series> series;
  /// Whether it needs a row to itself.
  bool wide = false;

  [[nodiscard]] bool hasBars() const { return kind == Kind::Bars || kind == Kind::StackedBars; }
  /// The category, the value or the bin.
  [[nodiscard]] std::string labelOf(const Datum& datum) const;
};

/// A place in two columns.
struct PlotCell {
  int row = 0;
  int column = 0;
  int span = 1;

  bool operator==(const PlotCell&) const = default;
};

/// Plots pair up in their order. One that is wide, or is left over, takes both columns.
std::vector<PlotCell> cellsOf(const std::vector<Plot>& plots);

/// Each bin of a histogram ends at this many times its lower edge: ten to a decade.
inline constexpr double kBinFactor = 1.2589254117941673;

/// The median of repeats, between the least and the most.
Plot::Datum repeatsDatum(const Measure& measure);

/// The median of many calls, between the quartiles, with those that took far longer. There must be one.
Plot::Datum callsDatum(const std::vector<double>& nanos);

/// The bins that are not empty.
std::vector<Plot::Datum> histogramOf(const std::vector<double>& nanos);

/// Makes a scale logarithmic where a linear one would crowd its values together. Bars keep a linear one, on
/// which their lengths can be compared, unless the small ones would vanish.
void chooseScales(Plot& plot);

}  // namespace overlapse
