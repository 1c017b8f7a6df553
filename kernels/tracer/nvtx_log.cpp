#include "kernels/tracer/nvtx_log.h"

#include <utility>

#include "kernels/tracer/lasting_list.h"

namespace overlapse::tracer {
namespace {

/// What NCCL said when it made each communicator, which can be long before a block is recorded.
LastingList<NcclPayload>& communicators() {
  static constinit LastingList<NcclPayload> list;
  return list;
}

}  // namespace

void NvtxLog::mark(std::string_view domain, Nanos now, std::uint32_t thread, std::string name) {
  const std::scoped_lock lock(mutex_);
  recorded_->rangeBegins(name, now);
  close({{now, now}, thread, std::move(name), domain}, now);
}

int NvtxLog::push(std::string_view domain, Nanos now, std::uint32_t thread, std::string name,
                  NcclPayload nccl) {
  const std::scoped_lock lock(mutex_);
  if (domain == kNcclDomain) {
    const auto isIts = [&](const NcclPayload& made) { return made.communicator == nccl.communicator; };
    if (const NcclPayload* made = nccl.bytes ? communicators().find(isIts) : nullptr) {
      nccl.ranks = made->ranks;
    }
    nccl_[thread].begin(name, nccl);
    followsNccl_ = true;
  }
  recorded_->rangeBegins(name, now);
  std::vector<Range>& stack = stacks_[{thread, domain}];
  stack.push_back({{now, now}, thread, std::move(name), domain});
  return static_cast<int>(stack.size()) - 1;
}

int NvtxLog::pop(std::string_view domain, Nanos now, std::uint32_t thread, const NcclPayload& nccl) {
  const std::scoped_lock lock(mutex_);
  const auto stack = stacks_.find({thread, domain});
  if (stack == stacks_.end()) return -1;
  if (domain == kNcclDomain) {
    const std::string& call = stack->second.back().name;
    if (nccl.tellsSize(call)) communicators().add(nccl);
    endNcclCall(thread, call);
  }
  close(std::move(stack->second.back()), now);
  stack->second.pop_back();
  const auto depth = static_cast<int>(stack->second.size());
  if (depth == 0) stacks_.erase(stack);
  return depth;
}

std::uint64_t NvtxLog::start(std::string_view domain, Nanos now, std::uint32_t thread, std::string name) {
  const std::scoped_lock lock(mutex_);
  recorded_->rangeBegins(name, now);
  started_[++lastId_] = {{now, now}, thread, std::move(name), domain};
  return lastId_;
}

void NvtxLog::end(std::uint64_t id, Nanos now) {
  const std::scoped_lock lock(mutex_);
  if (auto range = started_.extract(id)) close(std::move(range.mapped()), now);
}

void NvtxLog::kernelIsLaunched(std::uint32_t thread, Correlation correlation) {
  const std::scoped_lock lock(mutex_);
  if (const auto calls = nccl_.find(thread); calls != nccl_.end()) calls->second.launch(correlation);
}

void NvtxLog::endNcclCall(std::uint32_t thread, std::string_view call) {
  NcclCalls& calls = nccl_[thread];
  for (const NcclLaunch& launch : calls.end(call)) batch_.ncclLaunches.push_back(launch);
  if (calls.isIdle()) nccl_.erase(thread);
  followsNccl_ = !nccl_.empty();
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
