#include "core/timeline/alignment.h"

#include <map>

#include "core/timeline/navigation.h"

namespace overlapse {
namespace {

std::map<std::string_view, Nanos> firstStarts(const Part& part) {
  const Trace& trace = *part.trace;
  std::map<std::string_view, Nanos> starts;
  for (Row row = 0; row < trace.ranges.size(); ++row) {
    if (!part.window.contains(trace.ranges.start[row])) continue;
    Nanos& first = starts.try_emplace(trace.names[trace.ranges.info[row].name], Nanos::max()).first->second;
    first = std::min(first, trace.ranges.start[row]);
  }
  return starts;
}

}  // namespace

Alignment alignmentOf(const std::array<AlignedSide, 2>& sides,
                      const std::optional<std::array<Nanos, 2>>& zeros) {
  Alignment alignment{.bounds = {Nanos(0), Nanos(1)}, .opening = {Nanos(0), Nanos(1)}};
  for (const std::size_t side : {0U, 1U}) {
    const auto [capture, part] = sides.at(side);
    if (part == nullptr) continue;
    const Nanos first =
        part->operations.empty() ? part->origin : part->trace->operations.start[part->operations.front()];
    const Nanos zero = alignment.zeros.at(side) = zeros ? zeros->at(side) : first;
    const Interval opening = openingView(*capture, *part);
    alignment.bounds = alignment.bounds.joinedWith({part->window.start - zero, part->window.end - zero});
    alignment.opening = alignment.opening.joinedWith({opening.start - zero, opening.end - zero});
  }
  return alignment;
}

std::vector<CommonRange> commonRanges(const Part& a, const Part& b, std::size_t limit) {
  const auto ofB = firstStarts(b);
  std::vector<CommonRange> common;
  for (const auto& [name, start] : firstStarts(a)) {
    if (const auto other = ofB.find(name); other != ofB.end()) {
      common.push_back({std::string(name), {start, other->second}});
    }
  }
  std::ranges::stable_sort(common, {}, &CommonRange::starts);
  common.resize(std::min(common.size(), limit));
  return common;
}

}  // namespace overlapse
