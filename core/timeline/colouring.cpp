#include "core/timeline/colouring.h"

#include "core/trace/call_kinds.h"

namespace overlapse {

Highlight::Highlight(const Trace& trace, std::span<const Item> items)
    : operations(trace.operations.size()), calls(trace.calls.size()) {
  for (const Item item : items) (item.kind == SpanKind::Call ? calls : operations)[item.row] = true;
}

Colouring::Colouring(const Trace& trace, const Palette& palette, const NameFilter& filter,
                     std::shared_ptr<const Highlight> highlight)
    : filter_(filter), highlight_(std::move(highlight)), palette_(palette) {
  const auto shown = [&](Colour colour, NameId name) {
    return filter.matches(name) ? colour : blend(colour, palette.surface, kFade);
  };
  for (const Shape& shape : trace.shapes) {
    shapes_.push_back(shown(colourOf(shape, trace.names[shape.name]), shape.name));
  }
  for (const std::string& text : trace.names) {
    const auto name = static_cast<NameId>(names_.size());
    names_.push_back({Colour::None, shown(callColour(palette, text), name),
                      shown(rangeColour(palette, text), name), shown(palette.overhead, name),
                      shown(palette.event, name), shown(frameColour(palette, text), name)});
  }
}

Colour Colouring::ofFrame(const FrameSpan& span) const {
  if (span.state == ThreadState::Running) return names_[number(span.name)].back();
  return blend(stateColour(palette_, span.state), palette_.surface, faded(span.name) ? kFade : 0);
}

std::string_view shortNameOf(const Trace& trace, Item item) {
  const std::string_view name = trace.shownName(trace.nameOf(item));
  if (item.kind == SpanKind::Call) return withoutApiPrefix(name);
  if (isOfFlameChart(item.kind) && name.starts_with("aten::")) return name.substr(name.rfind(':') + 1);
  if (item.kind != SpanKind::Operation) return name;
  const CopyDirection direction = trace.shapeOf(item.row).direction;
  return direction == CopyDirection::Unknown ? name.substr(0, name.find('<')) : spell(direction);
}

}  // namespace overlapse
