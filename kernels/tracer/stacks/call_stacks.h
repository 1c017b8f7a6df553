#pragma once

#include <array>
#include <atomic>

#include "kernels/tracer/stacks/stack_table.h"
#include "kernels/tracer/stacks/unwinder.h"

namespace overlapse::tracer {

/// Takes the stack of a thread in the middle of its CUDA call. Any thread may call it.
class CallStacks {
public:
  /// `python` may be null. Both must outlive it.
  CallStacks(StackTable& table, const PythonReader* python);

  /// Python's frames, and the native ones that the innermost of those has called.
  StackId ofThisThread();

  /// Whether the frames of a Python that it took for a known one made no sense.
  [[nodiscard]] bool gaveUpOnPython() const { return trust_ == Trust::Lost; }

  /// Unwinding takes a lock of the loader's, which a forked child would never see released. So these two go
  /// around a fork.
  void pause();
  void resume();
  /// For others that take that lock.
  [[nodiscard]] std::unique_lock<std::mutex> holdForksBack() { return std::unique_lock(forks_); }

private:
  /// Python's frames are read unchecked, which is several times as fast, once they have been read with
  /// checks.
  enum class Trust : std::uint8_t { NotYet, Gained, Lost };

  /// Threads share these in turn, so that nothing has to be cleared away when one ends.
  struct Cache {
    std::mutex mutex;
    Unwinder unwinder;
    std::vector<PythonFrame> frames;
    /// By the hash of all frames.
    std::unordered_map<std::uint64_t, StackId> stacks;
    std::uint64_t unloads = 0;
  };

  std::uint64_t readPython(std::vector<PythonFrame>& frames);

  StackTable* table_;
  const PythonReader* python_;
  std::atomic<Trust> trust_ = Trust::NotYet;
  std::array<Cache, 16> caches_;
  std::atomic<std::size_t> threads_ = 0;
  std::mutex forks_;
};

}  // namespace overlapse::tracer
