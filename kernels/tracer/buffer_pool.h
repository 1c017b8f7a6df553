#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace overlapse::tracer {

/// Activity buffers, kept zeroed and ready: CUPTI asks for one in the middle of the program's CUDA call.
class BufferPool {
public:
  static constexpr std::size_t kBufferBytes = std::size_t{2} << 20U;

  explicit BufferPool(std::size_t mostBuffers) : mostBuffers_(mostBuffers) {}

  /// Null once all are out. CUPTI then drops records and counts them, and our memory stays bounded.
  std::uint8_t* take();
  void giveBack(std::uint8_t* buffer, std::size_t usedBytes);
  /// Allocates ahead of need. Call it where no launch is waiting.
  void stockUp();
  /// How many have been taken and not given back.
  std::size_t outstanding();

private:
  bool grow();

  std::size_t mostBuffers_;
  std::mutex mutex_;
  std::vector<std::vector<std::uint8_t>> all_;
  std::vector<std::uint8_t*> ready_;
};

}  // namespace overlapse::tracer
