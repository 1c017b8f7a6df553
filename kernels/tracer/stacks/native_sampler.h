#pragma once

#include <map>
#include <mutex>

#include "kernels/tracer/stacks/call_stacks.h"
#include "kernels/tracer/stacks/core_waits.h"
#include "kernels/tracer/stacks/stack_probe.h"

namespace overlapse::tracer {

/// As a HostSample, with the system's ids of threads.
struct Seen {
  Interval time;
  std::uint32_t thread = 0;
  StackId stack = StackId::None;
  ThreadState state = ThreadState::Running;
  std::optional<std::uint32_t> gilHolder;
  bool isSeenAtEnd = false;
};

/// Longer samples are noted in pieces, or a killed program would lose them.
inline constexpr Nanos kLongestSample = std::chrono::milliseconds(400);

struct SeenWithoutCore {
  Interval time;
  std::uint32_t thread = 0;
  bool isThrottled = false;
};

struct Sightings {
  std::vector<Seen> samples;
  std::vector<SeenWithoutCore> coreWaits;
};

/// Follows the threads that call CUDA: their native stacks, and their waits for a core. The threads of the
/// driver and of libraries' pools are left alone. It is the Sampler's, and for its thread.
class NativeSampler {
public:
  /// Both must outlive it. With `hasPython`, a thread without Python's frames is one of a pool, and its waits
  /// are only idleness.
  NativeSampler(StackTable& table, CallStacks& calls, bool hasPython)
      : table_(&table), calls_(&calls), hasPython_(hasPython) {}

  /// Any thread may call these two.
  void addThisThread();
  [[nodiscard]] std::string note() const;

  // A look is begin(), then either of the next two for each thread that is in Python, and then end().
  void begin(Nanos now, Sightings& sightings);
  /// For a thread that has stayed on the line `python`: that stack with the native frames below it, if there
  /// is news of those.
  std::optional<StackId> lookBelow(std::uint32_t thread, StackId python, bool runs, AddressRange interpreter);
  void pass(std::uint32_t thread);
  void end(Nanos now, Sightings& sightings);

  /// For when there will be no look for a while.
  void rest(Nanos now, Sightings& sightings);

private:
  struct Followed {
    explicit Followed(std::uint32_t id) : state(id) {}

    StackProbe stack;
    ThreadProbe state;
    CoreWaits::Account account;
    /// Since the last look.
    bool hasRun = true;
    bool isInPython = false;
    /// Whether `wait`, or the stack below Python's, is that of the wait that it is in.
    bool knowsWait = false;
    std::optional<Seen> wait;
    /// Up to when its samples reach, once it has been looked at.
    std::optional<Nanos> doneUntil;
  };

  void lookAt(std::uint32_t id, Followed& thread, Nanos now, Sightings& sightings);
  std::optional<StackId> stackOfWait(Followed& thread, StackId caller, AddressRange stop);
  static void endWait(Followed& thread, Nanos time, Sightings& sightings);

  StackTable* table_;
  CallStacks* calls_;
  bool hasPython_;
  CoreWaits coreWaits_{CpuQuota::of()};
  std::map<std::uint32_t, Followed> threads_;
  /// When this look began, by the clock of glimpses.
  std::chrono::steady_clock::time_point began_;

  mutable std::mutex mutex_;
  std::map<std::uint32_t, Followed> added_;
  std::string note_;
};

}  // namespace overlapse::tracer
