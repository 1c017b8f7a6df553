#include "kernels/runner/heap.h"

#include <algorithm>

#include "core/scenario/ballast.h"

namespace overlapse::runner {
namespace {

std::vector<DeviceMemory> takeBallast(const Scenario::Memory& memory, std::uint64_t neededBytes) {
  std::vector<DeviceMemory> blocks;
  if (!memory.takesBallast()) return blocks;
  const auto [free, total] = deviceMemoryNow();
  const Ballast ballast = ballastFor(memory, free, total, neededBytes);
  for (std::uint64_t i = 0; i < ballast.blocks; ++i) blocks.push_back(allocateDevice(ballast.blockBytes));
  for (std::uint64_t i = 0; i < ballast.blocks; ++i) {
    if (ballast.isHole(i)) blocks[i].reset();
  }
  return blocks;
}

}  // namespace

Heap::Heap(const Scenario& scenario, const Plan& plan)
    : reused_(allocateDevice(plan.reusedBytes)),
      ballast_(takeBallast(scenario.memory, plan.allocatedBytes)),
      blocks_(plan.allocations.size()) {
  if (std::ranges::count(plan.allocations, AllocatedMemory::Pool, &step::Allocate::memory) == 0) return;
  check(cudaDeviceGetDefaultMemPool(&pool_, static_cast<int>(scenario.device)),
        "cudaDeviceGetDefaultMemPool");
  std::uint64_t threshold = scenario.memory.poolThreshold;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold),
        "cudaMemPoolSetAttribute");
}

// The next point of this process must find the pool empty.
Heap::~Heap() {
  if (pool_ == nullptr) return;
  blocks_.clear();
  static_cast<void>(cudaDeviceSynchronize());
  static_cast<void>(cudaMemPoolTrimTo(pool_, 0));
}

void Heap::allocate(std::uint32_t slot, const step::Allocate& request, cudaStream_t stream) {
  switch (request.memory) {
    case AllocatedMemory::Device: blocks_[slot] = allocateDevice(request.size); break;
    case AllocatedMemory::Pinned: blocks_[slot] = allocatePinned(request.size); break;
    case AllocatedMemory::Pool: {
      void* block = nullptr;
      check(cudaMallocAsync(&block, request.size, stream), "cudaMallocAsync");
      blocks_[slot] = PoolMemory(block, {stream});
      break;
    }
    case AllocatedMemory::Reused: break;
  }
}

void Heap::freeAll() {
  for (auto& block : blocks_) block = {};
}

}  // namespace overlapse::runner
