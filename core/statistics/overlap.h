#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/interval_union.h"
#include "core/statistics/part.h"

namespace overlapse {

/// docs/statistics.md defines each figure. A share is absent where there is nothing to take it of.
struct DeviceStats {
  std::uint32_t id = 0;
  std::uint64_t kernels = 0;
  std::uint64_t copies = 0;
  std::uint64_t memsets = 0;
  Nanos span{};
  Nanos busy{};
  Nanos kernelBusy{};
  Nanos copyBusy{};
  Nanos kernelOverlap{};
  Nanos copyKernelOverlap{};
  std::uint64_t migrations = 0;
  /// Time with a kernel of NCCL running, and the part of that with another kernel running too.
  Nanos ncclBusy{};
  Nanos ncclHidden{};
  /// Launches of which only the whole graph was traced.
  std::uint64_t graphs = 0;
  /// The span without the time between the occurrences of a range.
  Nanos spanInside{};
  /// As for NCCL, of all kernels that communicate.
  Nanos communicationBusy{};
  Nanos communicationHidden{};

  [[nodiscard]] std::uint64_t operations() const { return kernels + copies + memsets + graphs; }
  [[nodiscard]] std::optional<double> busyShare() const;
  /// The one that people are shown.
  [[nodiscard]] std::optional<double> busyShareInside() const;
  [[nodiscard]] std::optional<double> kernelOverlapShare() const;
  [[nodiscard]] std::optional<double> copyKernelOverlapShare() const;

  bool operator==(const DeviceStats&) const = default;
};

/// The sums over several devices.
DeviceStats totalOf(std::span<const DeviceStats> devices);

/// The share of the part in which a GPU had nothing running, as a mean over those with work in it.
double idleShareOf(std::span<const DeviceStats> devices, const Part& part);

/// One entry for each device with operations in the part: by rank, and else by id. One pass, and no sorting.
std::vector<DeviceStats> overlapOf(const Part& part);

/// The same, of operations that come one at a time, in order of start.
class OverlapSweep {
public:
  /// Of the trace it takes only the tables.
  explicit OverlapSweep(const Trace& trace);

  void add(const Operation& operation, Interval time) {
    deviceOfStream_[number(operation.stream)]->add(trace_->shapes[operation.shape],
                                                   trace_->roles[operation.shape], time);
  }

  /// Without migrations.
  [[nodiscard]] std::vector<DeviceStats> devices() const;

private:
  struct Device {
    void add(const Shape& shape, Role role, Interval time);

    DeviceStats counts;
    Nanos first = Nanos::max();
    UnionLength anything;
    UnionLength kernels;
    UnionLength copies;
    /// These two include the large graphs that the tracer left whole, which are known to run kernels.
    UnionLength kernelWork;
    UnionLength kernelsOrCopies;
    UnionLength twoKernels;
    UnionLength nccl;
    UnionLength notNccl;
    UnionLength communication;
    UnionLength computation;
  };

  const Trace* trace_;
  std::map<std::uint32_t, Device> devices_;
  std::vector<Device*> deviceOfStream_;
};

}  // namespace overlapse
