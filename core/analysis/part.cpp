#include "core/analysis/part.h"

#include <algorithm>
#include <bit>
#include <map>

namespace overlapse {
namespace {

/// Merges lanes, each sorted already, with a tournament tree. Its one comparison a level needs no branch,
/// which matters because interleaved streams make every such branch a coin toss.
std::vector<Row> inStartOrder(const SpanTimes& times, std::vector<Lane> lanes) {
  std::size_t total = 0;
  for (const Lane& lane : lanes) total += lane.last - lane.first;
  const std::size_t leaves = std::bit_ceil(lanes.size());
  lanes.resize(leaves);

  struct Entry {
    Nanos start;
    std::size_t lane;
  };
  const auto headOf = [&](std::size_t i) {
    return Entry{lanes[i].first < lanes[i].last ? times.start[lanes[i].first] : Nanos::max(), i};
  };
  std::vector<Entry> tree(2 * leaves);
  const auto play = [&](std::size_t node) {
    tree[node] =
        tree[(2 * node) + static_cast<std::size_t>(tree[(2 * node) + 1].start < tree[2 * node].start)];
  };
  for (std::size_t i = 0; i < leaves; ++i) tree[leaves + i] = headOf(i);
  for (std::size_t node = leaves - 1; node > 0; --node) play(node);

  std::vector<Row> rows;
  reserveColumn(rows, total);
  while (rows.size() < total) {
    const std::size_t lane = tree[1].lane;
    rows.push_back(lanes[lane].first++);
    tree[leaves + lane] = headOf(lane);
    for (std::size_t node = (leaves + lane) / 2; node > 0; node /= 2) play(node);
  }
  return rows;
}

std::vector<Interval> united(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::start);
  std::vector<Interval> result;
  for (const Interval& interval : intervals) {
    if (result.empty() || result.back().end < interval.start) result.push_back(interval);
    result.back() = result.back().joinedWith(interval);
  }
  return result;
}

bool covers(std::span<const Interval> sorted, Nanos instant) {
  const auto next = std::ranges::upper_bound(sorted, instant, {}, &Interval::end);
  return next != sorted.end() && next->contains(instant);
}

}  // namespace

Part wholePart(std::shared_ptr<const Trace> trace, std::string label) {
  // One more nanosecond, so that the window holds an instant at the very end too.
  const Interval window{trace->extent.start, trace->extent.end + Nanos(1)};
  auto operations = inStartOrder(trace->operations, trace->operationLanes.lanes);
  return {std::move(trace), std::move(label), window, {window}, std::move(operations), window.start};
}

Part rangePart(std::shared_ptr<const Trace> trace, std::span<const Row> ranges, std::string label) {
  std::vector<Interval> all;
  std::map<std::uint32_t, std::vector<Interval>> byProcess;
  for (const Row range : ranges) {
    all.push_back(trace->ranges.time(range));
    byProcess[trace->threads[trace->ranges.info[range].thread].process].push_back(all.back());
  }
  for (auto& [process, intervals] : byProcess) intervals = united(std::move(intervals));
  Part part{.label = std::move(label), .issued = united(std::move(all))};
  part.window = {part.issued.front().start, part.issued.back().end};
  part.origin = part.window.start;
  for (const auto& [process, intervals] : byProcess) part.processes.insert(process);

  // Only the stretch of each lane from its first to its last such operation needs merging.
  const auto isInside = [&](Row row) {
    const auto process = byProcess.find(trace->streamOf(row).process);
    return process != byProcess.end() && !trace->lostItsCall(row) &&
           covers(process->second, trace->issuedAt(row));
  };
  auto lanes = trace->operationLanes.lanes;
  for (Lane& lane : lanes) {
    while (lane.first < lane.last && !isInside(lane.first)) ++lane.first;
    while (lane.first < lane.last && !isInside(lane.last - 1)) --lane.last;
    if (lane.first < lane.last) {
      part.window =
          part.window.joinedWith({trace->operations.start[lane.first], trace->operations.end[lane.last - 1]});
    }
  }
  part.operations = inStartOrder(trace->operations, std::move(lanes));
  std::erase_if(part.operations, [&](Row row) { return !isInside(row); });
  part.trace = std::move(trace);
  return part;
}

std::vector<Row> rangesNamed(const Trace& trace, std::string_view name) {
  std::vector<Row> rows;
  for (Row row = 0; row < trace.ranges.size(); ++row) {
    if (trace.names[trace.ranges.info[row].name] == name) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](Row row) { return trace.ranges.start[row]; });
  return rows;
}

Part sliceOf(const Part& part, Interval time, std::string label) {
  Part slice{part.trace, std::move(label), time.clippedTo(part.window), {}, {}, part.origin, part.processes};
  for (const Interval& interval : part.issued) {
    if (slice.window.touches(interval)) slice.issued.push_back(interval.clippedTo(slice.window));
  }
  const SpanTimes& times = part.trace->operations;
  for (const Row row : part.operations) {
    if (times.start[row] >= slice.window.end) break;
    if (slice.window.touches(times.time(row))) slice.operations.push_back(row);
  }
  return slice;
}

}  // namespace overlapse
