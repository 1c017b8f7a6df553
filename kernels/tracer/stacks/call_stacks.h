#pragma once

#include <array>
#include <atomic>

#include "kernels/tracer/stacks/stack_table.h"
#include "kernels/tracer/stacks/unwinder.h"

namespace overlapse::tracer {

/// Takes the stack of a thread in the middle of its CUDA call, and keeps it until CUPTI delivers the record
/// of that call. Any thread may call it.
class CallStacks {
public:
  /// `python` may be null. Both must outlive it.
  CallStacks(StackTable& table, const PythonReader* python);

  /// Python's frames, and the native ones that the innermost of those has called.
  StackId ofThisThread();

  void keep(Correlation call, StackId stack) {
    kept_[number(call) % kMostKept].store((std::uint64_t{number(call)} << 32U) | number(stack),
                                          std::memory_order_release);
  }

  [[nodiscard]] StackId of(Correlation call) const {
    const std::uint64_t entry = kept_[number(call) % kMostKept].load(std::memory_order_acquire);
    return entry >> 32U == number(call) ? static_cast<StackId>(entry) : StackId::None;
  }

  /// Whether the frames of a Python that it took for a known one made no sense.
  [[nodiscard]] bool gaveUpOnPython() const { return trust_ == Trust::Lost; }

  /// Unwinding takes a lock of the loader's, which a forked child would never see released. So these two go
  /// around a fork.
  void pause();
  void resume();

private:
  /// A record that is delivered more calls later than this has no stack.
  static constexpr std::size_t kMostKept = std::size_t{1} << 21U;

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
  std::vector<std::atomic<std::uint64_t>> kept_;
  std::array<Cache, 16> caches_;
  std::atomic<std::size_t> threads_ = 0;
};

}  // namespace overlapse::tracer
