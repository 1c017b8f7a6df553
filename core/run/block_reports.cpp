#include "core/run/block_reports.h"

#include <algorithm>
#include <map>

#include "core/trace/capture.h"

namespace overlapse {
namespace {

struct Launch {
  Row kernel;
  std::span<const BlockReport> reports;
};

/// The kernels of each measured repeat, in the order of launch.
std::vector<std::vector<Row>> kernelsByRepeat(const Records& records) {
  std::vector<Interval> repeats;
  for (Row row = 0; row < records.ranges.size(); ++row) {
    if (records.names[records.ranges.info[row].name] == kMeasuredRange) {
      repeats.push_back(records.ranges.time(row));
    }
  }
  std::ranges::sort(repeats, {}, &Interval::start);
  std::map<Correlation, Nanos> issued;
  for (Row row = 0; row < records.calls.size(); ++row) {
    issued.emplace(records.calls.info[row].correlation, records.calls.start[row]);
  }

  std::vector<std::vector<Row>> kernels(repeats.size());
  for (Row row = 0; row < records.operations.size(); ++row) {
    const auto call = issued.find(records.operations.info[row].correlation);
    if (!records.shapeOf(row).grid || call == issued.end()) continue;
    const auto repeat = std::ranges::upper_bound(repeats, call->second, {}, &Interval::end);
    if (repeat != repeats.end() && repeat->contains(call->second)) {
      kernels[static_cast<std::size_t>(repeat - repeats.begin())].push_back(row);
    }
  }
  for (auto& rows : kernels) {
    std::ranges::sort(rows, {}, [&](Row row) { return records.operations.info[row].correlation; });
  }
  return kernels;
}

/// Blocks read the GPU's clock, and CUPTI gives the host's. One shift for the whole repeat keeps the blocks
/// of different kernels exact among themselves: the one that centres the typical kernel's blocks in it.
Nanos shiftToHostClock(const Records& records, std::span<const Launch> launches) {
  std::vector<Nanos> shifts;
  for (const auto& [kernel, reports] : launches) {
    const Nanos atStart =
        records.operations.start[kernel] - Nanos(std::ranges::min(reports, {}, &BlockReport::start).start);
    const Nanos atEnd =
        records.operations.end[kernel] - Nanos(std::ranges::max(reports, {}, &BlockReport::end).end);
    shifts.push_back(atStart + ((atEnd - atStart) / 2));
  }
  const auto middle = shifts.begin() + static_cast<std::ptrdiff_t>(shifts.size() / 2);
  std::ranges::nth_element(shifts, middle);
  return *middle;
}

void addRepeat(Records& records, std::span<const Row> kernels, std::span<const BlockReport> reports) {
  std::vector<Launch> launches;
  for (const Row kernel : kernels) {
    const std::uint32_t grid = records.shapeOf(kernel).grid->front();
    if (grid == 0 || grid > reports.size()) return;
    launches.push_back({kernel, reports.first(grid)});
    reports = reports.subspan(grid);
  }
  if (!reports.empty()) return;
  const Nanos shift = shiftToHostClock(records, launches);
  for (const Launch& launch : launches) {
    const Operation& kernel = records.operations.info[launch.kernel];
    for (const auto& [start, end, sm] : launch.reports) {
      if (sm >= kMaxSms || end < start) continue;
      records.blocks.add({Nanos(start) + shift, Nanos(end) + shift},
                         {static_cast<SmId>(sm), kernel.stream, kernel.shape, kernel.correlation});
    }
  }
}

}  // namespace

void addBlocks(Records& records, std::span<const BlockReport> reports, std::uint64_t perRepeat) {
  if (reports.empty() || perRepeat == 0) return;
  records.blocks.reserve(reports.size());
  for (const auto& kernels : kernelsByRepeat(records)) {
    if (reports.size() < perRepeat) return;
    addRepeat(records, kernels, reports.first(perRepeat));
    reports = reports.subspan(perRepeat);
  }
}

}  // namespace overlapse
