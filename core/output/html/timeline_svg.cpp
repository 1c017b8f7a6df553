#include <fmt/core.h>

#include "core/explain/wording.h"
#include "core/output/html/markup.h"
#include "core/output/html/svg.h"
#include "core/timeline/draw_list.h"
#include "core/timeline/wait_list.h"
#include "core/trace/labels.h"

namespace overlapse {
namespace {

using markup::Svg;

constexpr double kWidth = 1200;
constexpr double kGutter = 130;
constexpr double kRuler = 22;

/// Colours that are nearly the same become one, which keeps a dense row to a few rectangles.
Colour coarse(Colour colour) {
  return colour == Colour::None ? colour : Colour{number(colour) | 0x1f000000U};
}

void drawColumns(Svg& svg, const Viewport& viewport, std::span<const Colour> columns, double top,
                 double height) {
  const double width = viewport.width / static_cast<double>(columns.size());
  for (std::size_t first = 0, last = 0; first < columns.size(); first = last) {
    const Colour colour = coarse(columns[first]);
    while (last < columns.size() && coarse(columns[last]) == colour) ++last;
    if (colour != Colour::None) {
      svg.rect({viewport.left + (width * static_cast<double>(first)), top},
               width * static_cast<double>(last - first), height, colour);
    }
  }
}

void drawStrip(Svg& svg, const Scene& scene, const DrawList::Strip& strip) {
  const Trace& trace = scene.trace();
  const double top = kRuler + strip.band->top;
  const double height = strip.band->height;
  for (const DrawList::Box& box : strip.boxes) {
    const std::string& name = trace.shownName(trace.nameOf(box.item));
    const std::string size =
        box.item.kind == SpanKind::Operation ? sizeLabel(trace.shapeOf(box.item.row)) : "";
    const double width = box.right - box.left - 1;
    svg.rect(
        {box.left, top}, width, height, box.fill,
        fmt::format("{}, {}{}{}", name, formatDuration(box.time.length()), size.empty() ? "" : ", ", size));
    const bool fits = static_cast<double>(name.size()) * Svg::kLetterWidth < width - 12;
    if (width > 44) {
      svg.text({box.left + 4, top + (height / 2)}, fits ? name : shortNameOf(trace, box.item),
               inkOn(box.fill), width - 12);
    }
  }
  drawColumns(svg, scene.viewport, strip.columns, top, height);
  for (const DrawList::Mark& mark : strip.marks) {
    svg.circle({mark.x, top + (height / 2)}, 3, mark.isWait ? scene.palette.surface : mark.fill, mark.fill);
  }
  for (const auto& [left, right] : strip.underlines) {
    svg.rect({left, top + height}, std::max(right - left, 2.0), 3, scene.palette.failure);
  }
}

void drawSteps(Svg& svg, const Viewport& viewport, const LayoutRow& row, std::span<const float> heights,
               double scale, Colour fill) {
  const double bottom = kRuler + row.top + row.height - 5;
  std::vector<Svg::Point> outline{{viewport.left, bottom}};
  for (std::size_t i = 0; i <= heights.size(); ++i) {
    const double x =
        viewport.left + (viewport.width * static_cast<double>(i) / static_cast<double>(heights.size()));
    const double y = bottom - (i < heights.size() ? std::round(heights[i] / scale * (row.height - 10)) : 0);
    if (const double before = outline.back().y; y != before) {
      outline.insert(outline.end(), {{x, before}, {x, y}});
    }
  }
  svg.area(outline, fill);
}

void drawLabels(Svg& svg, const Scene& scene) {
  for (const LayoutRow& row : scene.layout.rows) {
    const bool heading = row.kind == LayoutRow::Kind::Heading;
    if (heading) svg.rect({0, kRuler + row.top}, kWidth, row.height, scene.palette.chrome);
    svg.text({8, kRuler + row.top + (row.height / 2)},
             heading && !row.detail.empty() ? row.label + " · " + row.detail : row.label,
             heading ? scene.palette.quietText : scene.palette.text, (heading ? kWidth : kGutter) - 20);
  }
}

}  // namespace

std::string timelineSvg(Scene scene) {
  scene.viewport = {scene.viewport.time, kGutter, kWidth - kGutter - 10};
  const Viewport& viewport = scene.viewport;
  const Palette& palette = scene.palette;
  const double height = scene.layout.height();
  Svg svg(kWidth, kRuler + height + 4, "Timeline");
  for (const Tick& tick : ticksOf(viewport, scene.origin())) {
    if (tick.label.empty()) continue;
    svg.rect({tick.x, 4}, 1, kRuler + height - 4, blend(palette.surface, palette.line, 0.7));
    if (tick.x < kWidth - 60) svg.text({tick.x + 4, 10}, tick.label, palette.quietText, 100);
  }
  const DrawList list = drawListOf(scene, 0, height, 1);
  for (const DrawList::Strip& strip : list.strips) drawStrip(svg, scene, strip);
  for (const auto& [row, load] : list.concurrency) {
    drawSteps(svg, viewport, *row, load.all, load.scale(), kTransferColour);
    drawSteps(svg, viewport, *row, load.kernels, load.scale(), kKernelColour);
    svg.text({kGutter - 4, kRuler + row->top + 8}, std::to_string(load.scale()), palette.quietText, 30,
             Svg::Anchor::End);
  }
  for (const auto& [row, heights] : list.memory) drawSteps(svg, viewport, *row, heights, 1, kMemoryColour);
  for (const BlockImage& image : list.sms) {
    const double line = image.row->height / static_cast<double>(image.height);
    for (std::size_t y = 0; y < image.height; ++y) {
      drawColumns(svg, viewport, std::span(image.pixels).subspan(y * image.width, image.width),
                  kRuler + image.row->top + (line * static_cast<double>(y)), line);
    }
  }
  for (const WaitBar& bar : waitBarsOf(scene, 0, height)) {
    svg.rect({bar.left, kRuler + bar.top}, bar.right - bar.left, bar.height, colourOf(bar.cause),
             titleOf(bar.cause));
  }
  for (const DrawList::Arrow& arrow : list.arrows) {
    svg.line(
        std::array<Svg::Point, 2>{
            {{std::clamp(arrow.fromX, viewport.left, viewport.right()), kRuler + arrow.fromY},
             {std::clamp(arrow.toX, viewport.left, viewport.right()), kRuler + arrow.toY}}},
        palette.event, 1);
  }
  for (const DrawList::Hold& outside : list.outside) {
    svg.rect({outside.left, kRuler}, outside.right - outside.left, height + 4, palette.stripe);
  }
  drawLabels(svg, scene);
  return std::move(svg).finish();
}

}  // namespace overlapse
