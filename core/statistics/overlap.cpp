#include "core/statistics/overlap.h"

namespace overlapse {
namespace {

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
                            &D::kernelOverlap, &D::copyKernelOverlap, &D::ncclBusy, &D::ncclHidden,
                            &D::communicationBusy, &D::communicationHidden}) {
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

OverlapSweep::OverlapSweep(const Trace& trace) : trace_(&trace) {
  for (const Stream& stream : trace.streams) deviceOfStream_.push_back(&devices_[stream.device]);
}

void OverlapSweep::Device::add(const Shape& shape, Role role, Interval time) {
  const OperationKind kind = shape.kind;
  first = std::min(first, time.start);
  anything.add(time);
  if (kind == OperationKind::Memset || kind == OperationKind::Graph) {
    ++(kind == OperationKind::Memset ? counts.memsets : counts.graphs);
    if (!shape.nodes) return;
  }
  kernelsOrCopies.add(time);
  if (kind == OperationKind::Copy) {
    ++counts.copies;
    copies.add(time);
    return;
  }
  if (kind == OperationKind::Kernel) {
    ++counts.kernels;
    // Earlier kernels all started no later, so between them they cover this one from its start to their
    // reach.
    if (kernels.reach > time.start) twoKernels.add({time.start, std::min(time.end, kernels.reach)});
    kernels.add(time);
  }
  kernelWork.add(time);
  (role == Role::Nccl ? nccl : notNccl).add(time);
  (isCommunication(role) ? communication : computation).add(time);
}

std::vector<DeviceStats> OverlapSweep::devices() const {
  std::vector<DeviceStats> all;
  for (const auto& [id, own] : devices_) {
    if (own.first == Nanos::max()) continue;
    DeviceStats& stats = all.emplace_back(own.counts);
    stats.id = id;
    stats.span = stats.spanInside = own.anything.reach - own.first;
    stats.busy = own.anything.length;
    stats.kernelBusy = own.kernels.length;
    stats.copyBusy = own.copies.length;
    stats.kernelOverlap = own.twoKernels.length;
    stats.copyKernelOverlap = own.kernelWork.length + own.copies.length - own.kernelsOrCopies.length;
    stats.ncclBusy = own.nccl.length;
    stats.ncclHidden = own.nccl.length + own.notNccl.length - own.kernelWork.length;
    stats.communicationBusy = own.communication.length;
    stats.communicationHidden = own.communication.length + own.computation.length - own.kernelWork.length;
  }
  trace_->ranks.sort(all, &DeviceStats::id);
  return all;
}

std::vector<DeviceStats> overlapOf(const Part& part) {
  const Trace& trace = *part.trace;
  OverlapSweep sweep(trace);
  // With hundreds of streams every row misses the cache. Fetched apart from the sweep, those misses overlap.
  std::vector<std::pair<Operation, Interval>> fetched(256);
  for (std::span<const Row> rows = part.operations; !rows.empty(); rows = rows.subspan(fetched.size())) {
    fetched.resize(std::min(fetched.size(), rows.size()));
    std::ranges::transform(rows.first(fetched.size()), fetched.begin(), [&](Row row) {
      return std::pair(trace.operations.info[row], trace.operations.time(row));
    });
    for (const auto& [operation, time] : fetched) sweep.add(operation, part.clipped(time));
  }
  std::vector<DeviceStats> devices = sweep.devices();
  for (DeviceStats& device : devices) {
    const auto spans = part.occurrenceSpans.find(device.id);
    if (spans != part.occurrenceSpans.end()) device.spanInside = lengthWithin(spans->second, part.window);
    for (const Lane& lane : trace.migrationLanes.ofTrack(device.id)) {
      const Lane inside = rowsTouching(trace.migrations, lane, part.window);
      device.migrations += inside.last - inside.first;
    }
  }
  return devices;
}

}  // namespace overlapse
