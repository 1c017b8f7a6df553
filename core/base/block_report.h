#pragma once

#include <cstdint>

namespace overlapse {

/// What one block of our kernels writes about itself. The times are the GPU's %globaltimer, in nanoseconds.
/// Device code includes this too.
struct BlockReport {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t sm;
};

}  // namespace overlapse
