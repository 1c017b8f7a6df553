#include "kernels/tracer/buffer_pool.h"

#include <cstring>

namespace overlapse::tracer {
namespace {

constexpr std::size_t kKeptReady = 6;

}  // namespace

std::uint8_t* BufferPool::take() {
  do {
    const std::scoped_lock lock(mutex_);
    if (!ready_.empty()) {
      std::uint8_t* const buffer = ready_.back();
      ready_.pop_back();
      return buffer;
    }
  } while (grow());
  return nullptr;
}

void BufferPool::giveBack(std::uint8_t* buffer, std::size_t usedBytes) {
  std::memset(buffer, 0, usedBytes);
  const std::scoped_lock lock(mutex_);
  ready_.push_back(buffer);
}

void BufferPool::stockUp() {
  const auto low = [&] {
    const std::scoped_lock lock(mutex_);
    return ready_.size() < kKeptReady;
  };
  while (low() && grow()) {
  }
}

std::size_t BufferPool::outstanding() {
  const std::scoped_lock lock(mutex_);
  return all_.size() - ready_.size();
}

bool BufferPool::grow() {
  std::unique_lock lock(mutex_);
  if (all_.size() >= mostBuffers_) return false;
  const std::size_t slot = all_.size();
  all_.emplace_back();
  lock.unlock();  // Touching the pages takes a millisecond, which no other thread should wait for.
  std::vector<std::uint8_t> buffer(kBufferBytes);
  lock.lock();
  ready_.push_back(buffer.data());
  all_[slot] = std::move(buffer);
  return true;
}

}  // namespace overlapse::tracer
