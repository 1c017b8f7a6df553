#include "core/timeline/block_image.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace overlapse {
namespace {

/// A block this many pixels wide leaves its last one free, which shows where the next begins.
constexpr double kNarrowestSeparated = 4;
/// The strength of a pixel that is hardly used.
constexpr float kFaintest = 0.3F;

/// A colour times a share, with the share itself. They can be added up.
struct Ink {
  float red = 0;
  float green = 0;
  float blue = 0;
  float share = 0;

  void add(const Ink& other, float weight) {
    red += other.red * weight;
    green += other.green * weight;
    blue += other.blue * weight;
    share += other.share * weight;
  }
};

Ink inkOf(Colour colour) {
  const auto channel = [colour](unsigned shift) {
    return static_cast<float>((number(colour) >> shift) & 0xffU);
  };
  return {channel(16), channel(8), channel(0), 1};
}

/// One line of pixels, as the changes from each to the next. So a block of any width costs the same.
class Line {
public:
  explicit Line(std::size_t width) : steps_(width + 2) {}

  void add(double left, double right, const Ink& ink) {
    step(left, ink, 1);
    step(right, ink, -1);
  }

  /// Also clears it.
  void resolve(float slots, std::span<Colour> pixels) {
    constexpr float kRoundingNoise = 2e-3F;
    Ink sum;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      const Ink change = std::exchange(steps_[i], {});
      if (i > 0 && change.share == 0 && change.red == 0 && change.green == 0 && change.blue == 0) {
        pixels[i] = pixels[i - 1];
        continue;
      }
      sum.add(change, 1);
      if (sum.share < kRoundingNoise) continue;
      const float scale = 1 / sum.share;
      const auto channel = [](float value) {
        return static_cast<std::uint32_t>(std::clamp(value + 0.5F, 0.0F, 255.0F));
      };
      pixels[i] = Colour{(channel(255 * (kFaintest + ((1 - kFaintest) * sum.share / slots))) << 24U) |
                         (channel(sum.red * scale) << 16U) | (channel(sum.green * scale) << 8U) |
                         channel(sum.blue * scale)};
    }
    std::fill(steps_.end() - 2, steps_.end(), Ink{});
  }

private:
  void step(double x, const Ink& ink, float sign) {
    const auto column = static_cast<std::size_t>(static_cast<std::int32_t>(x));
    const auto beyond = static_cast<float>(x - static_cast<double>(column));
    steps_[column].add(ink, sign * (1 - beyond));
    steps_[column + 1].add(ink, sign * beyond);
  }

  std::vector<Ink> steps_;
};

void addLane(const Scene& scene, Lane lane, double width, Line& line) {
  /// However short a block is, it leaves a trace.
  constexpr double kNarrowest = 0.01;
  const Spans<BlockRun>& blocks = scene.trace().blocks;
  const Interval view = scene.viewport.time;
  const double perNanosecond = width / static_cast<double>(view.length().count());
  const Lane shown = rowsTouching(blocks, lane, view);
  std::optional<ShapeId> shape;
  Ink ink;
  for (Row row = shown.first; row < shown.last; ++row) {
    if (shape != blocks.info[row].shape) {
      ink = inkOf(scene.colours.of(scene.trace(), *(shape = blocks.info[row].shape)));
    }
    const double left = static_cast<double>((blocks.start[row] - view.start).count()) * perNanosecond;
    double right = std::max(static_cast<double>((blocks.end[row] - view.start).count()) * perNanosecond,
                            left + kNarrowest);
    if (right - left >= kNarrowestSeparated) right -= 1;
    line.add(std::max(left, 0.0), std::clamp(right, 0.0, width), ink);
  }
}

}  // namespace

BlockImage blockImageOf(const Scene& scene, const LayoutRow& row, double pixelRatio) {
  const auto slots = static_cast<std::size_t>(std::lround(row.height / row.bands.front().height));
  const auto room = static_cast<std::size_t>(std::max(1.0, row.height * pixelRatio));
  // A line holds whole slots of one SM, or whole SMs, so that none looks busier than its neighbour for
  // nothing.
  const std::size_t perSm = slots / row.sms;
  // Slots get lines of their own only where those are thick enough not to shimmer.
  constexpr std::size_t kThinnestSlot = 3;
  std::size_t perLine =
      std::max((slots + room - 1) / room, std::min(perSm, ((kThinnestSlot * slots) + room - 1) / room));
  while (perSm % perLine != 0 && perLine % perSm != 0) ++perLine;

  BlockImage image{&row,
                   static_cast<std::size_t>(std::max(1L, std::lround(scene.viewport.width * pixelRatio))),
                   (slots + perLine - 1) / perLine};
  image.pixels.resize(image.width * image.height);
  Line line(image.width);
  const auto lineOf = [&](const Band& band) {
    return static_cast<std::size_t>(std::lround((band.top - row.top) / band.height)) / perLine;
  };
  for (auto band = row.bands.begin(); band != row.bands.end();) {
    const std::size_t index = lineOf(*band);
    for (; band != row.bands.end() && lineOf(*band) == index; ++band) {
      addLane(scene, band->lane, static_cast<double>(image.width), line);
    }
    line.resolve(static_cast<float>(perLine),
                 std::span(image.pixels).subspan(index * image.width, image.width));
  }
  return image;
}

}  // namespace overlapse
