#include "core/trace/batches.h"

namespace overlapse {
namespace {

template <typename Value>
void append(std::vector<Value>& to, const std::vector<Value>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

/// Keeps the rows for which `keeps(time, info)` holds. It may change the time.
template <typename Info, typename Keeps>
void keepRows(Spans<Info>& spans, const Keeps& keeps) {
  Row kept = 0;
  for (Row row = 0; row < spans.size(); ++row) {
    Interval time = spans.time(row);
    if (!keeps(time, spans.info[row])) continue;
    spans.start[kept] = time.start;
    spans.end[kept] = time.end;
    spans.info[kept++] = spans.info[row];
  }
  spans.start.resize(kept);
  spans.end.resize(kept);
  spans.info.resize(kept);
}

}  // namespace

std::uint64_t rowsOfBatch(const Records& batch) {
  std::uint64_t rows = batch.syncs.size() + batch.memoryChanges.size();
  forEachSpanTable([&](auto table) { rows += (batch.*table).size(); });
  return rows;
}

void appendBatch(Records& to, const Records& batch) {
  forEachSpanTable([&](auto table) {
    append((to.*table).start, (batch.*table).start);
    append((to.*table).end, (batch.*table).end);
    append((to.*table).info, (batch.*table).info);
  });
  append(to.syncs, batch.syncs);
  append(to.memoryChanges, batch.memoryChanges);
  to.dropped += batch.dropped;
}

void swapBatches(Records& a, Records& b) {
  forEachSpanTable([&](auto table) { std::swap(a.*table, b.*table); });
  std::swap(a.syncs, b.syncs);
  std::swap(a.memoryChanges, b.memoryChanges);
}

Records takeBefore(Records& batch, Nanos instant) {
  Records taken;
  forEachSpanTable([&](auto table) {
    (taken.*table).reserve((batch.*table).size());
    keepRows(batch.*table, [&](Interval time, const auto& info) {
      if (time.start < instant) (taken.*table).add(time, info);
      return time.start >= instant;
    });
  });
  const auto isEarlier = [&](const MemoryChange& change) { return change.time < instant; };
  std::ranges::copy_if(batch.memoryChanges, std::back_inserter(taken.memoryChanges), isEarlier);
  std::erase_if(batch.memoryChanges, isEarlier);
  return taken;
}

void cutTo(Records& batch, Interval time) {
  forEachSpanTable([&](auto table) {
    keepRows(batch.*table, [&](Interval& own, const auto& info) {
      const bool touches = time.touches(own);
      if constexpr (requires { info.thread; }) own = own.clippedTo(time);
      return touches;
    });
  });
  std::map<std::tuple<std::uint32_t, std::uint32_t, MemoryKind>, std::int64_t> earlier;
  for (const MemoryChange& change : batch.memoryChanges) {
    constexpr std::int64_t kLargest = std::int64_t{1} << 56U;
    if (change.time >= time.start) continue;
    std::int64_t& sum = earlier[{change.process, change.device, change.memory}];
    sum = std::clamp(sum + change.bytes, -kLargest, kLargest);
  }
  std::erase_if(batch.memoryChanges, [&](const MemoryChange& change) { return !time.contains(change.time); });
  for (const auto& [place, bytes] : earlier) {
    const auto [process, device, memory] = place;
    batch.memoryChanges.push_back({time.start, process, device, Correlation::None, memory, bytes});
  }
}

}  // namespace overlapse
