#include "core/explain/model/places.h"

namespace overlapse::explain {

Row innermostRange(const Trace& trace, ThreadId thread, Nanos instant) {
  const auto forEachRange = [&](const auto& visit) {
    for (const Lane& lane : trace.rangeLanes.ofTrack(number(thread))) {
      const Lane rows = rowsTouching(trace.ranges, lane, {instant, instant + Nanos(1)});
      for (Row row = rows.first; row < rows.last; ++row) {
        if (trace.ranges.time(row).contains(instant)) visit(row);
      }
    }
  };
  const auto domainOf = [&](Row row) { return trace.ranges.info[row].domain; };
  const auto lengthOf = [&](Row row) { return trace.ranges.time(row).length(); };
  const auto ownness = [&](Row row) { return std::pair(domainOf(row) == NameId::None, lengthOf(row)); };
  Row found = kNoRow;
  forEachRange([&](Row row) {
    if (found == kNoRow || ownness(row) > ownness(found)) found = row;
  });
  forEachRange([&](Row row) {
    if (domainOf(row) == domainOf(found) && lengthOf(row) < lengthOf(found)) found = row;
  });
  return found;
}

Places::Places(const Trace& trace) : trace_(&trace), ofRange_(trace.names.size()) {
  std::map<std::string, PlaceId> places;
  for (const HostSpan& range : trace.ranges.info) {
    PlaceId& place = ofRange_[number(range.name)];
    if (place != PlaceId::Unknown) continue;
    std::string name = trace.names[range.name];
    std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
    place = places.try_emplace(name, PlaceId{trace.stacks.size() + number(range.name)}).first->second;
  }
}

PlaceId Places::of(StackId stack, ThreadId thread, Nanos instant) const {
  if (const StackId key = trace_->sites.of(stack).key; key != StackId::None) return PlaceId{number(key)};
  const Row range = innermostRange(*trace_, thread, instant);
  return range == kNoRow ? PlaceId::Unknown : ofRange_[number(trace_->ranges.info[range].name)];
}

}  // namespace overlapse::explain
