#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <set>
#include <span>
#include <vector>

namespace overlapse::tracer {

/// Activity buffers, kept zeroed and ready: CUPTI asks for one in the middle of the program's CUDA call.
///
/// CUPTI fills one buffer for each thread, so once the large ones are out, many small ones follow.
class BufferPool {
public:
  static constexpr std::size_t kLargeBytes = std::size_t{2} << 20U;
  static constexpr std::size_t kSmallBytes = std::size_t{32} << 10U;

  BufferPool(std::size_t mostLarge, std::size_t mostSmall)
      : large_{kLargeBytes, mostLarge}, small_{kSmallBytes, mostSmall} {}

  /// Empty once all are out. CUPTI then drops records and counts them, and our memory stays bounded.
  std::span<std::uint8_t> take();
  void giveBack(std::span<std::uint8_t> buffer, std::size_t usedBytes);
  /// Allocates ahead of need. Call it where no launch is waiting.
  void stockUp();

  /// Notes which buffers are out now.
  void markThoseOut();
  /// Whether all that were noted have come back since, whatever else was taken meanwhile.
  bool markedAreBack();

private:
  struct Stock {
    std::size_t bytes;
    std::size_t most;
    std::vector<std::vector<std::uint8_t>> all;
    std::vector<std::uint8_t*> ready;
  };

  std::span<std::uint8_t> takeFrom(Stock& stock);
  bool grow(Stock& stock);

  std::mutex mutex_;
  Stock large_;
  Stock small_;
  std::set<const std::uint8_t*> out_;
  std::set<const std::uint8_t*> marked_;
};

}  // namespace overlapse::tracer
