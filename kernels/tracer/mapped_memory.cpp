#include "kernels/tracer/mapped_memory.h"

#include <utility>

#include "kernels/tracer/driver_arguments.h"

namespace overlapse::tracer {

void MappedMemory::callBegins(CUpti_CallbackId function, const CUpti_CallbackData& call) {
  if (function == CUPTI_DRIVER_TRACE_CBID_cuMemSetAccess || function == CUPTI_DRIVER_TRACE_CBID_cuMemUnmap) {
    const std::scoped_lock lock(mutex_);
    batch_.replaced.push_back(Correlation{call.correlationId});
  }
  if (function == CUPTI_DRIVER_TRACE_CBID_cuMemRelease) {
    const std::scoped_lock lock(mutex_);
    const auto known = handles_.find(argumentsOf<cuMemRelease_params>(call).handle);
    if (known == handles_.end() || --known->second->handles > 0) return;
    freeIfUnused(*known->second, call);
    handles_.erase(known);
  } else if (function == CUPTI_DRIVER_TRACE_CBID_cuMemUnmap) {
    const auto& [start, size] = argumentsOf<cuMemUnmap_params>(call);
    const std::scoped_lock lock(mutex_);
    for (auto next = mappings_.lower_bound(start);
         next != mappings_.end() && next->first - start + next->second.size <= size;
         next = mappings_.erase(next)) {
      --next->second.allocation->mappings;
      freeIfUnused(*next->second.allocation, call);
    }
  }
}

void MappedMemory::callEnds(CUpti_CallbackId function, const CUpti_CallbackData& call) {
  if (function == CUPTI_DRIVER_TRACE_CBID_cuMemCreate && succeeded(call)) {
    create(call);
  } else if (function == CUPTI_DRIVER_TRACE_CBID_cuMemMap && succeeded(call)) {
    const auto& given = argumentsOf<cuMemMap_params>(call);
    const std::scoped_lock lock(mutex_);
    if (const auto known = handles_.find(given.handle); known != handles_.end()) {
      ++known->second->mappings;
      mappings_[given.ptr] = {given.size, known->second};
    }
  } else if (function == CUPTI_DRIVER_TRACE_CBID_cuMemRetainAllocationHandle && succeeded(call)) {
    const auto& [handle, address] = argumentsOf<cuMemRetainAllocationHandle_params>(call);
    retain(*handle, reinterpret_cast<CUdeviceptr>(address));
  }
}

void MappedMemory::create(const CUpti_CallbackData& call) {
  const auto& given = argumentsOf<cuMemCreate_params>(call);
  const CUmemLocation& place = given.prop->location;
  const bool onGpu = place.type == CU_MEM_LOCATION_TYPE_DEVICE;
  const MemoryChange made{.time = cuptiTime(),
                          .device = onGpu ? static_cast<std::uint32_t>(place.id) : 0,
                          .correlation = Correlation{call.correlationId},
                          .memory = onGpu ? MemoryKind::Device : MemoryKind::Pinned,
                          .bytes = static_cast<std::int64_t>(given.size)};
  const std::scoped_lock lock(mutex_);
  handles_[*given.handle] = std::make_shared<Allocation>(Allocation{made});
  batch_.changes.push_back(made);
}

void MappedMemory::retain(CUmemGenericAllocationHandle handle, CUdeviceptr address) {
  const std::scoped_lock lock(mutex_);
  auto mapping = mappings_.upper_bound(address);
  if (mapping == mappings_.begin()) return;
  --mapping;
  if (address - mapping->first >= mapping->second.size) return;
  ++mapping->second.allocation->handles;
  handles_[handle] = mapping->second.allocation;
}

void MappedMemory::freeIfUnused(const Allocation& allocation, const CUpti_CallbackData& call) {
  if (allocation.handles > 0 || allocation.mappings > 0) return;
  const MemoryChange& made = allocation.made;
  const Correlation correlation{call.correlationId};
  std::vector<MemoryChange>& changes = batch_.changes;
  // One call can unmap many pieces.
  if (!changes.empty() && changes.back().correlation == correlation && changes.back().device == made.device &&
      changes.back().memory == made.memory) {
    changes.back().bytes -= made.bytes;
  } else {
    changes.push_back({cuptiTime(), 0, made.device, correlation, made.memory, -made.bytes});
  }
}

MappedMemory::Batch MappedMemory::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(batch_, {});
}

}  // namespace overlapse::tracer
