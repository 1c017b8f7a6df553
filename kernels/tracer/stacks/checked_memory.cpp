#include "kernels/tracer/stacks/checked_memory.h"

#include <algorithm>

#include "kernels/tracer/stacks/inspection.h"

namespace overlapse::tracer {

void CheckedMemory::copy(Address from, std::span<char> to) {
  constexpr std::size_t kMostBlocks = 16;
  const std::size_t offset = from % kBlockBytes;
  // Python aligns all its fields, so one that straddles two blocks is none.
  if (offset + to.size() > kBlockBytes) return;
  auto block = std::ranges::find(blocks_, from - offset, &Block::start);
  if (block == blocks_.end()) {
    if (blocks_.size() == kMostBlocks) forget();
    block = blocks_.insert(blocks_.end(), {from - offset});
    if (!copyIfReadable(block->start, block->bytes)) block->bytes = {};
  }
  std::ranges::copy(std::span(block->bytes).subspan(offset, to.size()), to.begin());
}

}  // namespace overlapse::tracer
