#include "core/picture/load.h"

#include <algorithm>
#include <cmath>

namespace overlapse {

LaneColumns::LaneColumns(const Trace& trace, SpanKind kind, Lane lane, std::span<const Nanos> edges)
    : lane_(lane), next_(edges.size()), overhang_(edges.size()), busyBefore_(edges.size()) {
  const SpanTimes& times = trace.times(kind);
  const auto& busyThrough = trace.lanes(kind).busyThrough;
  firstRowsFrom(times, lane, edges, next_);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (next_[i] == lane.first) continue;
    overhang_[i] = std::max(times.end[next_[i] - 1] - edges[i], Nanos{});
    busyBefore_[i] = busyThrough[next_[i] - 1] - overhang_[i];
  }
}

std::vector<Nanos> LaneColumns::kernelTimeBefore(const Trace& trace) const {
  std::vector<Nanos> result(next_.size());
  for (std::size_t i = 0; i < next_.size(); ++i) {
    if (next_[i] == lane_.first) continue;
    // Only for a kernel does the sum step up, and then by no less than what hangs over the edge.
    const Row row = next_[i] - 1;
    const Nanos before = row == lane_.first ? Nanos{} : trace.kernelThrough[row - 1];
    result[i] = std::max(before, trace.kernelThrough[row] - overhang_[i]);
  }
  return result;
}

void Load::add(const Trace& trace, const LaneColumns& lane, std::span<const Nanos> edges) {
  const auto kernelTime = lane.kernelTimeBefore(trace);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const float perNanosecond = 1 / static_cast<float>((edges[i + 1] - edges[i]).count());
    all[i] += static_cast<float>(lane.busy(i).count()) * perNanosecond;
    kernels[i] += static_cast<float>((kernelTime[i + 1] - kernelTime[i]).count()) * perNanosecond;
  }
}

int Load::scale() const {
  constexpr float kRounding = 0.001F;
  return all.empty() ? 1 : std::max(1, static_cast<int>(std::ceil(std::ranges::max(all) - kRounding)));
}

Load loadOf(const Trace& trace, std::span<const Lane> lanes, std::span<const Nanos> edges) {
  Load load(edges.size() - 1);
  for (const Lane& lane : lanes) load.add(trace, LaneColumns(trace, SpanKind::Operation, lane, edges), edges);
  return load;
}

}  // namespace overlapse
