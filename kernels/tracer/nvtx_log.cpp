#include "kernels/tracer/nvtx_log.h"

#include <utility>

namespace overlapse::tracer {

void NvtxLog::mark(Nanos now, std::uint32_t thread, std::string name) {
  const std::scoped_lock lock(mutex_);
  recorded_->rangeBegins(name, now);
  close({{now, now}, thread, std::move(name)}, now);
}

int NvtxLog::push(std::uint64_t domain, Nanos now, std::uint32_t thread, std::string name) {
  const std::scoped_lock lock(mutex_);
  recorded_->rangeBegins(name, now);
  std::vector<Range>& stack = stacks_[{thread, domain}];
  stack.push_back({{now, now}, thread, std::move(name)});
  return static_cast<int>(stack.size()) - 1;
}

int NvtxLog::pop(std::uint64_t domain, Nanos now, std::uint32_t thread) {
  const std::scoped_lock lock(mutex_);
  const auto stack = stacks_.find({thread, domain});
  if (stack == stacks_.end()) return -1;
  close(std::move(stack->second.back()), now);
  stack->second.pop_back();
  const auto depth = static_cast<int>(stack->second.size());
  if (depth == 0) stacks_.erase(stack);
  return depth;
}

std::uint64_t NvtxLog::start(Nanos now, std::uint32_t thread, std::string name) {
  const std::scoped_lock lock(mutex_);
  recorded_->rangeBegins(name, now);
  started_[++lastId_] = {{now, now}, thread, std::move(name)};
  return lastId_;
}

void NvtxLog::end(std::uint64_t id, Nanos now) {
  const std::scoped_lock lock(mutex_);
  if (auto range = started_.extract(id)) close(std::move(range.mapped()), now);
}

void NvtxLog::nameThread(std::uint32_t id, std::string name) {
  const std::scoped_lock lock(mutex_);
  batch_.threadNames[id] = std::move(name);
}

void NvtxLog::nameStream(std::uint32_t id, std::string name) {
  const std::scoped_lock lock(mutex_);
  batch_.streamNames[id] = std::move(name);
}

NvtxLog::Batch NvtxLog::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(batch_, {});
}

bool NvtxLog::hasRanges() {
  const std::scoped_lock lock(mutex_);
  return !batch_.ranges.empty();
}

void NvtxLog::close(Range range, Nanos now) {
  range.time.end = std::max(range.time.start, now);
  recorded_->rangeEnds(range.name, range.time);
  if (range.time.clippedTo(recorded_->stretch()) != range.time) return;
  if (batch_.ranges.size() < kMostWaiting) {
    batch_.ranges.push_back(std::move(range));
  } else {
    ++batch_.dropped;
  }
}

}  // namespace overlapse::tracer
