#include "kernels/tracer/stacks/call_stacks.h"

namespace overlapse::tracer {

CallStacks::CallStacks(StackTable& table, const PythonReader* python) : table_(&table), python_(python) {}

std::uint64_t CallStacks::readPython(std::vector<PythonFrame>& frames) {
  frames.clear();
  const Address thread = python_ == nullptr || trust_ == Trust::Lost ? 0 : python_->ownThread();
  if (thread == 0) return 0;
  if (trust_ == Trust::NotYet) {
    CheckedMemory checked;
    python_->readFrames(checked, thread, frames);
    if (frames.empty()) return 0;
    trust_ = table_->pushPython(*python_, checked, StackId::None, frames) ? Trust::Gained : Trust::Lost;
    return readPython(frames);
  }
  DirectMemory direct;
  python_->readFrames(direct, thread, frames);
  std::uint64_t hash = 0;
  for (const PythonFrame& frame : frames) hash = mixed(hash, python_->identify(direct, frame));
  return hash;
}

StackId CallStacks::ofThisThread() {
  thread_local const std::size_t turn = threads_++;
  Cache& cache = caches_.at(turn % caches_.size());
  const std::scoped_lock lock(cache.mutex);
  if (const std::uint64_t unloads = loaderCounts().unloads;
      std::exchange(cache.unloads, unloads) != unloads) {
    cache.unwinder.forget();
    cache.stacks.clear();
  }
  std::uint64_t hash = readPython(cache.frames);
  const std::span<const Address> native =
      cache.unwinder.unwind(cache.frames.empty() ? AddressRange{} : python_->binary());
  for (const Address address : native) hash = mixed(hash, address);
  if (const auto known = cache.stacks.find(hash); known != cache.stacks.end()) return known->second;

  if (cache.stacks.size() >= StackTable::kMostStacks / caches_.size()) cache.stacks.clear();
  CheckedMemory checked;
  const auto python = cache.frames.empty()
                          ? std::nullopt
                          : table_->pushPython(*python_, checked, StackId::None, cache.frames);
  return cache.stacks[hash] = table_->pushNative(python.value_or(StackId::None), native, cache.unloads);
}

void CallStacks::pause() {
  forks_.lock();
  for (Cache& cache : caches_) cache.mutex.lock();
}

void CallStacks::resume() {
  for (Cache& cache : caches_) cache.mutex.unlock();
  forks_.unlock();
}

}  // namespace overlapse::tracer
