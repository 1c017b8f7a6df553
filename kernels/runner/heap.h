#pragma once

#include <variant>
#include <vector>

#include "core/scenario/plan.h"
#include "kernels/runner/checked.h"

namespace overlapse::runner {

/// The memory that allocate steps take and free steps give back, and the ballast that they do it beside.
class Heap {
public:
  /// Make it after all else has been allocated, since the ballast takes its share of what is left.
  Heap(const Scenario& scenario, const Plan& plan);
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  void allocate(std::uint32_t slot, const step::Allocate& request, cudaStream_t stream);
  void free(std::uint32_t slot) { blocks_[slot] = {}; }
  void freeAll();

private:
  struct PoolReleaser {
    cudaStream_t stream;
    void operator()(void* block) const { static_cast<void>(cudaFreeAsync(block, stream)); }
  };
  using PoolMemory = std::unique_ptr<void, PoolReleaser>;

  cudaMemPool_t pool_ = nullptr;
  DeviceMemory reused_;
  std::vector<DeviceMemory> ballast_;
  std::vector<std::variant<std::monostate, DeviceMemory, PinnedMemory, PoolMemory>> blocks_;
};

}  // namespace overlapse::runner
