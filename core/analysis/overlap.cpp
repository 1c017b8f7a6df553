#include "core/analysis/overlap.h"

#include <map>

#include "core/base/interval_union.h"
#include "core/trace/kernel_names.h"

namespace overlapse {
namespace {

class Sweep {
public:
  void add(OperationKind kind, bool isNccl, Interval time) {
    first_ = std::min(first_, time.start);
    anything_.add(time);
    if (kind == OperationKind::Memset || kind == OperationKind::Graph) {
      ++(kind == OperationKind::Memset ? stats_.memsets : stats_.graphs);
      return;
    }
    kernelsOrCopies_.add(time);
    if (kind == OperationKind::Copy) {
      ++stats_.copies;
      copies_.add(time);
      return;
    }
    ++stats_.kernels;
    // Earlier kernels all started no later, so between them they cover this one from its start to their
    // reach.
    if (kernels_.reach > time.start) twoKernels_.add({time.start, std::min(time.end, kernels_.reach)});
    kernels_.add(time);
    (isNccl ? nccl_ : compute_).add(time);
  }

  [[nodiscard]] bool empty() const { return first_ == Nanos::max(); }

  [[nodiscard]] DeviceStats result(std::uint32_t id) const {
    DeviceStats stats = stats_;
    stats.id = id;
    stats.span = anything_.reach - first_;
    stats.busy = anything_.length;
    stats.kernelBusy = kernels_.length;
    stats.copyBusy = copies_.length;
    stats.kernelOverlap = twoKernels_.length;
    stats.copyKernelOverlap = kernels_.length + copies_.length - kernelsOrCopies_.length;
    stats.ncclBusy = nccl_.length;
    stats.ncclHidden = nccl_.length + compute_.length - kernels_.length;
    return stats;
  }

private:
  DeviceStats stats_;
  Nanos first_ = Nanos::max();
  UnionLength anything_;
  UnionLength kernels_;
  UnionLength copies_;
  UnionLength kernelsOrCopies_;
  UnionLength twoKernels_;
  UnionLength nccl_;
  UnionLength compute_;
};

std::optional<double> shareOf(Nanos part, Nanos whole) {
  return whole > Nanos{} ? std::optional(ratio(part, whole)) : std::nullopt;
}

}  // namespace

std::optional<double> DeviceStats::busyShare() const {
  return shareOf(busy, span);
}

std::optional<double> DeviceStats::busyShareInside() const {
  return shareOf(busy, spanInside);
}

std::optional<double> DeviceStats::kernelOverlapShare() const {
  return shareOf(kernelOverlap, kernelBusy);
}

std::optional<double> DeviceStats::copyKernelOverlapShare() const {
  return shareOf(copyKernelOverlap, std::min(kernelBusy, copyBusy));
}

DeviceStats totalOf(std::span<const DeviceStats> devices) {
  using D = DeviceStats;
  D total;
  for (const D& device : devices) {
    for (const auto count : {&D::kernels, &D::copies, &D::memsets, &D::graphs, &D::migrations}) {
      total.*count += device.*count;
    }
    for (const auto time : {&D::span, &D::spanInside, &D::busy, &D::kernelBusy, &D::copyBusy,
                            &D::kernelOverlap, &D::copyKernelOverlap, &D::ncclBusy, &D::ncclHidden}) {
      total.*time += std::min(device.*time, Nanos::max() - total.*time);
    }
  }
  return total;
}

double idleShareOf(std::span<const DeviceStats> devices, const Part& part) {
  if (devices.empty() || part.timeInside() == Nanos{}) return 1;
  return std::max(
      0.0, 1 - (ratio(totalOf(devices).busy, part.timeInside()) / static_cast<double>(devices.size())));
}

std::vector<DeviceStats> overlapOf(const Part& part) {
  const Trace& trace = *part.trace;
  std::map<std::uint32_t, Sweep> sweeps;
  std::vector<Sweep*> sweepOfStream;
  for (const Stream& stream : trace.streams) sweepOfStream.push_back(&sweeps[stream.device]);

  for (const Row row : part.operations) {
    sweepOfStream[number(trace.operations.info[row].stream)]->add(
        trace.shapeOf(row).kind, isNcclKernel(trace.shownName(trace.shapeOf(row).name)),
        trace.operations.time(row).clippedTo(part.window));
  }
  std::vector<DeviceStats> devices;
  for (const auto& [id, sweep] : sweeps) {
    if (sweep.empty()) continue;
    devices.push_back(sweep.result(id));
    const auto spans = part.occurrenceSpans.find(id);
    devices.back().spanInside =
        spans == part.occurrenceSpans.end() ? devices.back().span : lengthWithin(spans->second, part.window);
    for (const Lane& lane : trace.migrationLanes.ofTrack(id)) {
      const Lane inside = rowsTouching(trace.migrations, lane, part.window);
      devices.back().migrations += inside.last - inside.first;
    }
  }
  return devices;
}

}  // namespace overlapse
