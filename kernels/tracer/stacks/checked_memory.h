#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "kernels/tracer/stacks/address.h"

namespace overlapse::tracer {

/// Reads memory that cannot change or go meanwhile, such as the frames of the calling thread.
struct DirectMemory {
  template <typename Value>
  [[nodiscard]] Value read(Address address) const {
    return valueAt<Value>(address);
  }
};

/// Reads memory that another thread may free at any moment. What is not there reads as zeros. It asks the
/// system for a block at a time, and keeps those until forget().
class CheckedMemory {
public:
  template <typename Value>
  [[nodiscard]] Value read(Address address) {
    std::array<char, sizeof(Value)> bytes{};
    copy(address, bytes);
    return std::bit_cast<Value>(bytes);
  }

  void forget() { blocks_.clear(); }

private:
  static constexpr std::size_t kBlockBytes = 1024;

  struct Block {
    Address start = 0;
    std::array<char, kBlockBytes> bytes{};
  };

  void copy(Address from, std::span<char> to);

  /// The latest last.
  std::vector<Block> blocks_;
};

}  // namespace overlapse::tracer
