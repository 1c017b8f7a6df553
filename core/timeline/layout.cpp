#include "core/timeline/layout.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "core/base/units.h"
#include "core/trace/labels.h"

namespace overlapse {
namespace {

constexpr double kPadding = 4;
constexpr double kGap = 1;
constexpr double kSpeckHeight = 5;
constexpr double kHeadingHeight = 22;
constexpr double kConcurrencyHeight = 38;
constexpr double kSmsHeight = 200;
constexpr double kMemoryHeight = 56;
constexpr double kMostStretch = 1.7;

double naturalHeight(SpanKind kind) {
  switch (kind) {
    case SpanKind::Operation: return 26;
    case SpanKind::Call: return 20;
    case SpanKind::EventMark: return 10;
    default: return 16;
  }
}

/// Whether the operations of a lane only just overlap those of the lanes above, as with programmatic
/// dependent launch. A few of them tell.
bool onlyGrazes(const SpanTimes& times, Lane shown, std::span<const Band> above) {
  constexpr Row kMostLookedAt = 64;
  constexpr Nanos kHairline = std::chrono::microseconds(3);
  Nanos length{};
  Nanos overlap{};
  Nanos allowed{};
  for (Row row = shown.first; row < shown.last; row += ((shown.last - shown.first) / kMostLookedAt) + 1) {
    length += times.time(row).length();
    allowed += kHairline;
    for (const Band& band : above) {
      const Lane others = rowsTouching(times, band.lane, times.time(row));
      if (others.last - others.first > 2) return false;
      for (Row other = others.first; other < others.last; ++other) {
        overlap += times.time(other).clippedTo(times.time(row)).length();
      }
    }
  }
  return !above.empty() && (10 * overlap < length || (overlap < allowed && length > allowed / 2));
}

/// Overhead, and calls within calls, are mostly a few specks.
bool hasOnlySpecks(const SpanTimes& times, Lane shown, Interval window) {
  constexpr Row kMostSpecks = 256;
  if (shown.last - shown.first > kMostSpecks) return false;
  Nanos length{};
  for (Row row = shown.first; row < shown.last; ++row) length += times.time(row).length();
  return length < window.length() / 100;
}

LayoutRow trackRow(const Part& part, std::uint32_t track, std::initializer_list<SpanKind> kinds) {
  constexpr std::size_t kMostInOneBand = 4;
  LayoutRow row;
  double y = kPadding;
  for (const SpanKind kind : kinds) {
    const SpanTimes& times = part.trace->times(kind);
    for (const Lane& lane : part.trace->lanes(kind).ofTrack(track)) {
      const Lane shown = rowsTouching(times, lane, part.window);
      if (shown.first == shown.last) continue;
      if (kind == SpanKind::Operation && row.bands.size() < kMostInOneBand &&
          onlyGrazes(times, shown, row.bands)) {
        row.bands.push_back({kind, lane, row.bands.back().top, naturalHeight(kind)});
        continue;
      }
      const bool isMinor = kind == SpanKind::Overhead ||
                           (kind == SpanKind::Call && !row.bands.empty() && row.bands.back().kind == kind);
      row.bands.push_back(
          {kind, lane, y,
           isMinor && hasOnlySpecks(times, shown, part.window) ? kSpeckHeight : naturalHeight(kind)});
      y += row.bands.back().height + kGap;
    }
  }
  row.height = std::max(y - kGap, kPadding + naturalHeight(SpanKind::EventMark)) + kPadding;
  return row;
}

LayoutRow threadRow(const Part& part, ThreadId thread, SpanKind frames) {
  LayoutRow row =
      trackRow(part, number(thread), {SpanKind::Range, frames, SpanKind::Call, SpanKind::Overhead});
  row.key = {RowKey::Kind::Thread, number(thread)};
  row.label = threadLabel(*part.trace, thread);
  row.unfolded = frames == SpanKind::Frame;
  return row;
}

LayoutRow headingRow(std::string label, RowKey key) {
  return {.kind = LayoutRow::Kind::Heading, .label = std::move(label), .height = kHeadingHeight, .key = key};
}

std::string withProcess(const std::string& detail, std::uint32_t process, bool severalProcesses) {
  if (!severalProcesses) return detail;
  return fmt::format("process {}{}{}", process, detail.empty() ? "" : ", ", detail);
}

std::optional<LayoutRow> smRow(const Part& part, const Platform& platform, std::uint32_t device) {
  const Trace& trace = *part.trace;
  std::map<std::uint32_t, std::vector<Lane>> bySm;
  std::size_t slots = 0;
  for (const Lane& lane : trace.blockLanes.lanes) {
    const Lane shown = rowsTouching(trace.blocks, lane, part.window);
    if (shown.first == shown.last || trace.streams[trace.blocks.info[shown.first].stream].device != device) {
      continue;
    }
    bySm[lane.track].push_back(lane);
    slots = std::max(slots, bySm[lane.track].size());
  }
  if (bySm.empty()) return std::nullopt;
  const Gpu* gpu = platform.gpu(device);
  const auto known = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(gpu == nullptr ? 0 : gpu->smCount.value_or(0), kMaxSms));
  LayoutRow row{.kind = LayoutRow::Kind::Sms,
                .label = "Blocks by SM",
                .height = kSmsHeight,
                .sms = std::max(known, bySm.rbegin()->first + 1),
                .key = {RowKey::Kind::Sms, device}};
  row.detail = formatCount(row.sms, "SM", "SMs");
  const double height = kSmsHeight / row.sms / static_cast<double>(slots);
  for (const auto& [sm, lanes] : bySm) {
    for (std::size_t slot = 0; slot < lanes.size(); ++slot) {
      row.bands.push_back(
          {SpanKind::Block, lanes[slot], height * static_cast<double>((sm * slots) + slot), height});
    }
  }
  return row;
}

/// Memory that stays as it is tells nothing about time.
std::optional<LayoutRow> memoryRow(const Part& part, std::uint32_t device) {
  const auto curve = part.trace->memory.find(device);
  if (curve == part.trace->memory.end()) return std::nullopt;
  const auto range = curve->second.during(part.window);
  if (range.least == range.most) return std::nullopt;
  const auto bytes = [](std::int64_t value) { return formatBytes(static_cast<std::uint64_t>(value)); };
  return LayoutRow{.kind = LayoutRow::Kind::Memory,
                   .label = "Device memory",
                   .detail = range.least == 0 ? "up to " + bytes(range.most)
                                              : fmt::format("{} + {}", bytes(range.least),
                                                            bytes(range.most - range.least)),
                   .height = kMemoryHeight,
                   .memory = &curve->second,
                   .memoryRange = range,
                   .key = {RowKey::Kind::Memory, device}};
}

std::vector<LayoutRow> streamRows(const Part& part, std::vector<StreamId> streams, bool severalProcesses) {
  const Trace& trace = *part.trace;
  std::ranges::sort(streams, {}, [&](StreamId id) {
    const Stream& stream = trace.streams[id];
    return std::tuple(stream.process, stream.context, stream.kind != StreamKind::Default, stream.id);
  });
  LayoutRow concurrency{.kind = LayoutRow::Kind::Concurrency,
                        .label = "Concurrency",
                        .height = kConcurrencyHeight,
                        .key = {RowKey::Kind::Concurrency, trace.streams[streams.front()].device}};
  std::vector<LayoutRow> rows;
  for (const StreamId id : streams) {
    LayoutRow row = trackRow(part, number(id), {SpanKind::Operation, SpanKind::EventMark});
    if (row.bands.empty()) continue;
    row.key = {RowKey::Kind::Stream, number(id)};
    row.label = streamLabel(trace, id);
    row.detail = withProcess(streamTraits(trace.streams[id]), trace.streams[id].process, severalProcesses);
    for (const Band& band : row.bands) {
      if (band.kind == SpanKind::Operation) concurrency.summed.push_back(band.lane);
    }
    rows.push_back(std::move(row));
  }
  if (!concurrency.summed.empty()) rows.push_back(std::move(concurrency));
  return rows;
}

/// A few threads of one process need no heading.
Layout hostLayout(const Part& part) {
  constexpr std::size_t kMostWithoutHeading = 3;
  const Trace& trace = *part.trace;
  std::map<std::uint32_t, std::vector<LayoutRow>> byProcess;
  for (std::uint32_t i = 0; i < trace.threads.size(); ++i) {
    LayoutRow row = threadRow(part, ThreadId{i}, SpanKind::Site);
    if (row.bands.empty()) continue;
    if (std::ranges::count(row.bands, SpanKind::Site, &Band::kind) > 0) {
      row.withFlameChart = std::make_shared<const LayoutRow>(threadRow(part, ThreadId{i}, SpanKind::Frame));
    }
    if (row.bands.front().kind == SpanKind::Overhead) row.detail = std::exchange(row.label, "Overhead");
    byProcess[trace.threads[ThreadId{i}].process].push_back(std::move(row));
  }

  Layout layout;
  for (auto& [process, rows] : byProcess) {
    // The program's own threads come before those on which only the tools did something.
    std::ranges::stable_partition(
        rows, [](const LayoutRow& row) { return row.bands.front().kind != SpanKind::Overhead; });
    if (byProcess.size() > 1 || rows.size() > kMostWithoutHeading) {
      layout.append(headingRow(processLabel(trace, process), {RowKey::Kind::Process, process}));
    }
    for (LayoutRow& row : rows) layout.append(std::move(row));
  }
  return layout;
}

std::optional<LayoutRow> migrationRow(const Part& part, std::uint32_t device) {
  LayoutRow row = trackRow(part, device, {SpanKind::Migration});
  row.label = "Unified memory";
  row.key = {RowKey::Kind::Migrations, device};
  return row.bands.empty() ? std::nullopt : std::optional(row);
}

const Band* bandIn(const LayoutRow& row, Item item) {
  const auto found = std::ranges::find_if(row.bands, [item](const Band& band) {
    return band.kind == item.kind && band.lane.first <= item.row && item.row < band.lane.last;
  });
  return found == row.bands.end() ? nullptr : &*found;
}

/// Only the GPU's rows gain from more height.
bool stretches(const LayoutRow& row) {
  return (row.kind != LayoutRow::Kind::Track && row.kind != LayoutRow::Kind::Heading) ||
         (!row.bands.empty() && row.bands.front().kind == SpanKind::Operation);
}

}  // namespace

void Layout::append(LayoutRow row) {
  const double shift = height() - row.top;
  row.top = height();
  for (Band& band : row.bands) band.top += shift;
  rows.push_back(std::move(row));
}

const LayoutRow* Layout::rowAt(double y) const {
  const auto found = std::ranges::find_if(
      rows, [y](const LayoutRow& row) { return row.top <= y && y < row.top + row.height; });
  return found == rows.end() ? nullptr : &*found;
}

const LayoutRow* Layout::rowOf(Item item) const {
  const auto found =
      std::ranges::find_if(rows, [item](const LayoutRow& row) { return bandIn(row, item) != nullptr; });
  return found == rows.end() ? nullptr : &*found;
}

const Band* Layout::bandOf(Item item) const {
  const LayoutRow* row = rowOf(item);
  return row == nullptr ? nullptr : bandIn(*row, item);
}

Layout layoutOf(const Part& part, const Platform& platform) {
  const Trace& trace = *part.trace;
  std::set<std::uint32_t> processes;
  std::map<std::uint32_t, std::vector<StreamId>> devices;
  for (std::uint32_t i = 0; i < trace.streams.size(); ++i) {
    processes.insert(trace.streams[StreamId{i}].process);
    devices[trace.streams[StreamId{i}].device].push_back(StreamId{i});
  }

  Layout layout = hostLayout(part);
  for (auto& [id, streams] : devices) {
    auto rows = streamRows(part, std::move(streams), processes.size() > 1);
    if (auto migrations = migrationRow(part, id)) rows.push_back(std::move(*migrations));
    if (auto sms = smRow(part, platform, id)) rows.push_back(std::move(*sms));
    if (auto memory = memoryRow(part, id)) rows.push_back(std::move(*memory));
    if (rows.empty()) continue;
    layout.append(headingRow(deviceLabel(platform, id), {RowKey::Kind::Device, id}));
    for (LayoutRow& row : rows) layout.append(std::move(row));
  }
  return layout;
}

Layout fitted(Layout natural, double height, double leastScale) {
  double flexible = 0;
  for (const LayoutRow& row : natural.rows) flexible += stretches(row) ? row.height : 0;
  if (flexible == 0) return natural;
  const double rigid = natural.height() - flexible;
  // The other rows give way only once the GPU's have lost a third.
  constexpr double kGiveWayAt = 2.0 / 3;
  const double rigidScale =
      std::clamp(height / (rigid + (flexible * kGiveWayAt)), std::min(1.0, leastScale / kGiveWayAt), 1.0);
  const double flexibleScale =
      std::clamp((height - (rigid * rigidScale)) / flexible, leastScale, kMostStretch);

  // SMs can use any amount of height, so they get all that is to spare.
  const auto smRows =
      static_cast<double>(std::ranges::count(natural.rows, LayoutRow::Kind::Sms, &LayoutRow::kind));
  const double spare = smRows > 0 ? height - natural.height() : 0;

  Layout layout;
  for (LayoutRow& row : natural.rows) {
    double scale = stretches(row) ? flexibleScale : rigidScale;
    if (spare > 0) scale = row.kind == LayoutRow::Kind::Sms ? 1 + (spare / smRows / row.height) : 1;
    row.height *= scale;
    for (Band& band : row.bands) {
      band = {band.kind, band.lane, row.top + ((band.top - row.top) * scale), band.height * scale};
    }
    layout.append(std::move(row));
  }
  return layout;
}

}  // namespace overlapse
