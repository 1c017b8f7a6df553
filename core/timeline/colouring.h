#pragma once

#include <string_view>
#include <vector>

#include "core/analysis/operation_list.h"
#include "core/timeline/palette.h"

namespace overlapse {

/// Operations and calls that keep their colour while all others fade.
struct Highlight {
  Highlight(const Trace& trace, std::span<const Item> items);

  [[nodiscard]] bool fades(Item item) const {
    return item.kind == SpanKind::Operation ? !operations[item.row]
                                            : item.kind == SpanKind::Call && !calls[item.row];
  }

  // By row.
  std::vector<bool> operations;
  std::vector<bool> calls;
};

/// The fill of every item of one trace. What the filter does not match fades into the background.
class Colouring {
public:
  Colouring() = default;
  Colouring(const Trace& trace, const Palette& palette, const NameFilter& filter = {},
            std::shared_ptr<const Highlight> highlight = {});

  [[nodiscard]] Colour of(const Trace& trace, Item item) const {
    return highlight_ && highlight_->fades(item) ? blend(byName(trace, item), palette_.surface, kFade)
                                                 : byName(trace, item);
  }

  [[nodiscard]] Colour of(ShapeId shape) const { return shapes_[number(shape)]; }
  [[nodiscard]] bool faded(NameId name) const { return !filter_.matches(name); }

private:
  static constexpr double kFade = 0.82;

  [[nodiscard]] Colour ofFrame(const FrameSpan& span) const;
  [[nodiscard]] Colour byName(const Trace& trace, Item item) const {
    if (item.kind == SpanKind::Operation) return shapes_[number(trace.operations.info[item.row].shape)];
    if (item.kind == SpanKind::Block) return of(trace.blocks.info[item.row].shape);
    if (item.kind == SpanKind::Migration) return of(trace.migrations.info[item.row].shape);
    if (isOfFlameChart(item.kind)) return ofFrame(trace.frameSpans(item.kind).info[item.row]);
    const NameId name = item.kind == SpanKind::Call ? trace.calls.info[item.row].name : trace.nameOf(item);
    return names_[number(name)][static_cast<std::size_t>(item.kind)];
  }

  NameFilter filter_;
  std::shared_ptr<const Highlight> highlight_;
  Palette palette_{};
  std::vector<Colour> shapes_;
  std::vector<std::array<Colour, 6>> names_;  ///< By SpanKind up to EventMark, and then as a frame.
};

/// The telling part of the item's name, for a box too narrow for all of it: "HtoD", "LaunchKernel".
std::string_view shortNameOf(const Trace& trace, Item item);

}  // namespace overlapse
