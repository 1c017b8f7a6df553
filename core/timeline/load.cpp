#include "core/timeline/load.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace overlapse {

LaneColumns::LaneColumns(const Trace& trace, SpanKind kind, Lane lane, std::span<const Nanos> edges)
    : lane_(lane),
      next_(edges.size()),
      length_(edges.size()),
      overhang_(edges.size()),
      busyBefore_(edges.size()) {
  const SpanTimes& times = trace.times(kind);
  const auto& busyThrough = trace.lanes(kind).busyThrough;
  trace.lanes(kind).firstRowsFrom(times, lane, edges, next_);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (next_[i] == lane.first) continue;
    // The sums tell the span's length too, which spares reading its end from yet another cache line.
    const Row row = next_[i] - 1;
    length_[i] = busyThrough[row] - (row == lane.first ? Nanos{} : busyThrough[row - 1]);
    overhang_[i] = std::max(times.start[row] + length_[i] - edges[i], Nanos{});
    busyBefore_[i] = busyThrough[row] - overhang_[i];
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

void Load::addShortLanes(const Trace& trace, std::span<const Lane> lanes, std::span<const Nanos> edges) {
  // How the count of those that fill a whole column changes from one column to the next.
  std::vector<std::array<int, 2>> changes(edges.size());
  const Interval view{edges.front(), edges.back()};
  const auto addSpan = [&](Interval time, bool isKernel) {
    const auto first =
        static_cast<std::size_t>(std::ranges::upper_bound(edges, time.start) - edges.begin()) - 1;
    const auto last = static_cast<std::size_t>(std::ranges::lower_bound(edges, time.end) - edges.begin()) - 1;
    const auto addShare = [&](std::size_t i) {
      const Interval column{edges[i], edges[i + 1]};
      const auto share = static_cast<float>(ratio(time.clippedTo(column).length(), column.length()));
      all[i] += share;
      if (isKernel) kernels[i] += share;
    };
    addShare(first);
    if (last == first) return;
    addShare(last);
    ++changes[first + 1].at(isKernel ? 1 : 0);
    --changes[last].at(isKernel ? 1 : 0);
  };
  for (const Lane& lane : lanes) {
    for (Row row = lane.first; row < lane.last; ++row) {
      const Interval time = trace.operations.time(row).clippedTo(view);
      const Nanos kernelsBefore = row == lane.first ? Nanos{} : trace.kernelThrough[row - 1];
      if (time.length() > Nanos{}) addSpan(time, trace.kernelThrough[row] > kernelsBefore);
    }
  }
  int transfersRunning = 0;
  int kernelsRunning = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    transfersRunning += changes[i][0];
    kernelsRunning += changes[i][1];
    all[i] += static_cast<float>(transfersRunning + kernelsRunning);
    kernels[i] += static_cast<float>(kernelsRunning);
  }
}

int Load::scale() const {
  constexpr float kRounding = 0.001F;
  return all.empty() ? 1 : std::max(1, static_cast<int>(std::ceil(std::ranges::max(all) - kRounding)));
}

Load operator+(Load a, const Load& b) {
  std::ranges::transform(a.kernels, b.kernels, a.kernels.begin(), std::plus());
  std::ranges::transform(a.all, b.all, a.all.begin(), std::plus());
  return a;
}

Load loadOf(const Trace& trace, std::span<const Lane> lanes, std::span<const Nanos> edges) {
  Load load(edges.size() - 1);
  std::vector<Lane> shortLanes;
  for (const Lane& lane : lanes) {
    isShort(lane) ? shortLanes.push_back(lane)
                  : load.add(trace, LaneColumns(trace, SpanKind::Operation, lane, edges), edges);
  }
  load.addShortLanes(trace, shortLanes, edges);
  return load;
}

}  // namespace overlapse
