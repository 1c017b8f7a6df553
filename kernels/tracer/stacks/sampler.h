#pragma once

#include <map>
#include <mutex>

#include "core/base/interval.h"
#include "kernels/tracer/stacks/stack_table.h"

namespace overlapse::tracer {

/// Looks at all of Python's threads from a thread of its own, and notes where they are and what they do.
class Sampler {
public:
  /// As a HostSample, with the system's ids of threads.
  struct Seen {
    Interval time;
    std::uint32_t thread = 0;
    StackId stack = StackId::None;
    ThreadState state = ThreadState::Running;
    std::optional<std::uint32_t> gilHolder;
  };

  /// Both must outlive it.
  Sampler(StackTable& table, const PythonReader& python) : table_(&table), python_(&python) {}

  /// For one thread.
  void look(Nanos now);
  /// Likewise, when there will be no look for a while.
  void rest(Nanos now);

  /// What has ended, or has gone on for long, since the last time. Any thread may call it.
  std::vector<Seen> take();

private:
  struct Watched {
    explicit Watched(std::uint32_t id) : probe(id), seen{.thread = id} {}

    ThreadProbe probe;
    std::vector<PythonFrame> frames;
    /// Its stack is None while there is nothing to note.
    Seen seen;
    /// While it waits and the system does not say what for: who has had the GIL, and since when.
    std::optional<std::pair<std::uint32_t, Nanos>> gilElsewhere;
  };

  void lookAt(const PythonThread& thread, Watched& watched, std::optional<std::uint32_t> holder, Nanos now);
  std::optional<StackId> stackOf(const PythonThread& thread, Watched& watched);
  void close(Watched& watched, Nanos now);

  StackTable* table_;
  const PythonReader* python_;
  CheckedMemory memory_;
  std::vector<PythonFrame> frames_;
  /// By the address of its state, and its ident.
  std::map<std::pair<Address, std::uint64_t>, Watched> watched_;

  std::mutex mutex_;
  std::vector<Seen> ended_;
};

}  // namespace overlapse::tracer
