#include "kernels/tracer/buffer_pool.h"

#include <cstring>

namespace overlapse::tracer {
namespace {

constexpr std::size_t kKeptReady = 6;

}  // namespace

std::span<std::uint8_t> BufferPool::take() {
  const auto buffer = takeFrom(large_);
  return buffer.empty() ? takeFrom(small_) : buffer;
}

void BufferPool::giveBack(std::span<std::uint8_t> buffer, std::size_t usedBytes) {
  std::memset(buffer.data(), 0, usedBytes);
  const std::scoped_lock lock(mutex_);
  // One that another profiler lent to CUPTI before we came is not ours to keep.
  if (out_.erase(buffer.data()) == 0) return;
  marked_.erase(buffer.data());
  (buffer.size() == kLargeBytes ? large_ : small_).ready.push_back(buffer.data());
}

void BufferPool::stockUp() {
  const auto low = [&] {
    const std::scoped_lock lock(mutex_);
    return large_.ready.size() < kKeptReady;
  };
  while (low() && grow(large_)) {
  }
}

void BufferPool::markThoseOut() {
  const std::scoped_lock lock(mutex_);
  marked_ = out_;
}

bool BufferPool::markedAreBack() {
  const std::scoped_lock lock(mutex_);
  return marked_.empty();
}

std::span<std::uint8_t> BufferPool::takeFrom(Stock& stock) {
  do {
    const std::scoped_lock lock(mutex_);
    if (!stock.ready.empty()) {
      std::uint8_t* const buffer = stock.ready.back();
      out_.insert(buffer);
      stock.ready.pop_back();
      return {buffer, stock.bytes};
    }
  } while (grow(stock));
  return {};
}

bool BufferPool::grow(Stock& stock) {
  std::unique_lock lock(mutex_);
  if (stock.all.size() >= stock.most) return false;
  const std::size_t slot = stock.all.size();
  stock.all.emplace_back();
  lock.unlock();  // Touching the pages takes a millisecond, which no other thread should wait for.
  std::vector<std::uint8_t> buffer(stock.bytes);
  lock.lock();
  stock.ready.push_back(buffer.data());
  stock.all[slot] = std::move(buffer);
  return true;
}

}  // namespace overlapse::tracer
