#pragma once

#include <set>
#include <span>

#include "core/trace/index/lanes.h"
#include "core/trace/records.h"

namespace overlapse {

/// The ranks that have operations.
struct Ranks {
  Ranks() = default;
  Ranks(const Records& records, std::span<const Lane> operationLanes);

  /// Of their operations, by rank.
  std::map<std::uint32_t, std::vector<Lane>> lanes;
  std::map<std::uint32_t, std::set<std::uint32_t>> ofDevice;

  [[nodiscard]] bool makeAJob() const { return lanes.size() > 1; }
  /// Nothing unless exactly one has operations on it.
  [[nodiscard]] std::optional<std::uint32_t> onlyOneOn(std::uint32_t device) const;

  /// Puts what is known of each GPU in the order of their lowest ranks. Those without one come last.
  template <typename OfGpu>
  void sort(std::vector<OfGpu>& gpus, std::uint32_t OfGpu::* device) const {
    std::ranges::stable_sort(gpus, {}, [&](const OfGpu& gpu) {
      const auto own = ofDevice.find(gpu.*device);
      return own == ofDevice.end() ? std::numeric_limits<std::uint32_t>::max() : *own->second.begin();
    });
  }
};

std::optional<std::uint32_t> rankOf(const Records& records, std::uint32_t process);

/// "rank 3" or, where a process has none, "GPU 3".
std::string rankLabel(const Records& records, StreamId stream);
/// "rank 3", or "ranks 0 to 3 and 5".
std::string ranksLabel(const std::set<std::uint32_t>& ranks);

/// Workers that a task starts inherit its variables. So if all processes claim one rank, and work on
/// different GPUs, they lose it. On the same GPUs they are its helpers, or its restarts.
void dropInheritedRanks(Records& records);

/// What the variables of torchrun, Open MPI, MPICH or Slurm say of this process: its rank, and its job.
Process processAsLaunched();

}  // namespace overlapse
