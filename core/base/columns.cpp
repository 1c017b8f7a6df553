#include "core/base/columns.h"

#include <memory>

#include <sys/mman.h>

namespace overlapse {

void preferHugePages(void* memory, std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  // It is only advice, so a refusal changes nothing.
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr) {
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace overlapse
