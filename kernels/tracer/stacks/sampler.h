#pragma once

#include <map>
#include <mutex>

#include "kernels/tracer/stacks/native_sampler.h"

namespace overlapse::tracer {

/// Looks at Python's threads and at those that call CUDA, from a thread of its own, and notes where they are
/// and what they do.
class Sampler {
public:
  /// `python` may be null. All must outlive it.
  Sampler(StackTable& table, CallStacks& calls, const PythonReader* python)
      : table_(&table), python_(python), native_(table, calls, python != nullptr) {}

  /// At a thread's first CUDA call.
  void addThisThread() { native_.addThisThread(); }

  /// For one thread.
  void look(Nanos now);
  /// Likewise, when there will be no look for a while.
  void rest(Nanos now);

  /// What has ended, or has gone on for long, since the last time. Any thread may call it.
  Sightings take();
  /// On what the samples lack, or empty.
  [[nodiscard]] std::string note() const { return native_.note(); }

private:
  struct Watched {
    explicit Watched(std::uint32_t id) : probe(id), seen{.thread = id} {}

    ThreadProbe probe;
    std::vector<PythonFrame> frames;
    /// Its stack is None while there is nothing to note.
    Seen seen;
    /// How many looks in a row have found it on that line.
    int looksOnLine = 0;
    /// That stack with the native frames below it, if those are known.
    std::optional<StackId> whole;
    /// While it waits and the system does not say what for: who has had the GIL, and since when.
    std::optional<std::pair<std::uint32_t, Nanos>> gilElsewhere;
  };

  void lookAtPython(Nanos now);
  void closeAll(Nanos now);
  std::optional<StackId> lookBelow(Watched& watched, const Seen& next);
  void handOver();
  void lookAt(const PythonThread& thread, Watched& watched, std::optional<std::uint32_t> holder, Nanos now);
  std::optional<StackId> stackOf(const PythonThread& thread, Watched& watched);
  void close(Watched& watched, Nanos now);

  StackTable* table_;
  const PythonReader* python_;
  NativeSampler native_;
  CheckedMemory memory_;
  std::vector<PythonFrame> frames_;
  /// By the address of its state, and its ident.
  std::map<std::pair<Address, std::uint64_t>, Watched> watched_;
  /// Of this look.
  Sightings fresh_;

  std::mutex mutex_;
  Sightings ended_;
};

}  // namespace overlapse::tracer
