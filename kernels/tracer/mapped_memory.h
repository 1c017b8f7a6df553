#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/trace/records.h"
#include "kernels/tracer/cupti_library.h"

namespace overlapse::tracer {

/// Follows the memory that cuMemCreate gives. It is freed once it has neither a handle nor a mapping left, so
/// by cuMemRelease or by cuMemUnmap, whichever comes last. CUPTI instead counts each mapping, from
/// cuMemSetAccess to cuMemUnmap: that misses what a pool keeps unmapped, and counts twice what is mapped
/// twice. Any thread may call it.
class MappedMemory {
public:
  struct Batch {
    /// Their process is not set.
    std::vector<MemoryChange> changes;
    /// The calls for which CUPTI's own records of memory do not count.
    std::vector<Correlation> replaced;
  };

  // For any call of the driver. What is given up counts from the beginning of its call: by the end, another
  // thread may have got the same handle or address.
  void callBegins(CUpti_CallbackId function, const CUpti_CallbackData& call);
  void callEnds(CUpti_CallbackId function, const CUpti_CallbackData& call);

  Batch take();

private:
  struct Allocation {
    MemoryChange made;
    std::size_t handles = 1;
    std::size_t mappings = 0;
  };

  struct Mapping {
    std::size_t size = 0;
    std::shared_ptr<Allocation> allocation;
  };

  void create(const CUpti_CallbackData& call);
  void retain(CUmemGenericAllocationHandle handle, CUdeviceptr address);
  void freeIfUnused(const Allocation& allocation, const CUpti_CallbackData& call);

  std::mutex mutex_;
  std::map<CUmemGenericAllocationHandle, std::shared_ptr<Allocation>> handles_;
  std::map<CUdeviceptr, Mapping> mappings_;
  Batch batch_;
};

}  // namespace overlapse::tracer
