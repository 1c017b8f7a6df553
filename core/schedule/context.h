#pragma once

#include <map>
#include <set>

#include "core/schedule/network.h"
#include "core/schedule/occupancy.h"
#include "core/statistics/part.h"
#include "core/trace/names/call_kinds.h"

namespace overlapse::schedule {

/// A stretch of a part that has a graph of its own.
struct Window {
  /// Its calls begin in here.
  Interval issued;
  bool first = true;
  bool last = true;
};

/// Kernels compete only with those that can use the same SMs.
struct SmPool {
  std::uint32_t device = 0;
  /// Of a green context: its id, and its SMs.
  std::uint32_t context = 0;
  std::optional<std::uint32_t> sms;

  auto operator<=>(const SmPool&) const = default;
};

/// Lanes whose nodes make one island of a network.
struct IslandLanes {
  std::vector<Lane> operations;
  std::vector<Lane> calls;
};

/// What the graphs of all windows of a part need to know of the whole. It never changes, so threads share it.
class Context {
public:
  /// The first two must outlive it. `given` are windows that it is to have, one after the other, within the
  /// part.
  Context(const Part& part, const Platform& platform, std::size_t operationsPerWindow = kOperationsPerWindow,
          std::span<const Interval> given = {});

  [[nodiscard]] const Part& part() const { return *part_; }
  [[nodiscard]] const Trace& trace() const { return *part_->trace; }
  [[nodiscard]] const Platform& platform() const { return *platform_; }
  /// In order. None if the part has no operations.
  [[nodiscard]] const std::vector<Window>& windows() const { return windows_; }

  /// One for each process, unless two share a GPU. Then there is one for all.
  [[nodiscard]] const std::vector<IslandLanes>& islands() const { return islands_; }

  /// With many streams, a pass in order of issue misses the cache at every operation. This asks for one that
  /// comes soon.
  void prefetch([[maybe_unused]] Row operation) const {
#ifdef __GNUC__
    __builtin_prefetch(&trace().operations.info[operation]);
    __builtin_prefetch(&trace().operations.start[operation]);
    __builtin_prefetch(&trace().operations.end[operation]);
    __builtin_prefetch(&trace().issuingCall[operation]);
#endif
  }

  /// Whether the operation belongs to the part.
  [[nodiscard]] bool judges(Row operation) const { return judged_[operation]; }
  [[nodiscard]] CallKind kindOf(Row call) const { return kinds_[number(trace().calls.info[call].name)]; }
  [[nodiscard]] std::uint32_t processOf(Row call) const {
    return trace().threads[trace().calls.info[call].thread].process;
  }
  /// Null unless the file says which stream or event the call was about.
  [[nodiscard]] const Sync* syncOf(Row call) const;
  /// All of them, in order.
  [[nodiscard]] std::span<const Sync* const> syncsOf(Row call) const;

  /// Whether the file says where such a call put its mark: into which stream, or into a graph.
  [[nodiscard]] bool isPlaced(Row call) const {
    const Sync* sync = syncOf(call);
    return sync != nullptr && (sync->stream || sync->kind == SyncKind::Captured);
  }

  /// Whether the driver can hold work back and send it off in batches.
  [[nodiscard]] bool batchesWork() const;
  /// Up to this long from ready to running is the system's own delay, and no wait.
  [[nodiscard]] Nanos latency() const { return latency_; }
  /// How far the clocks of host and GPU can be apart.
  [[nodiscard]] Nanos skew() const { return skew_; }
  /// What a call that issues an operation takes when nothing holds it up.
  [[nodiscard]] Nanos usualLaunch() const { return usualLaunch_; }
  /// Between two operations of a stream, where the second was issued in good time.
  [[nodiscard]] Nanos usualGap() const { return usualGap_; }
  /// Whether the launches of that process return only when their kernels have ended.
  [[nodiscard]] bool launchesBlock(std::uint32_t process) const { return blocking_.contains(process); }

  /// Whether a call can have lasted until its operation had ended.
  [[nodiscard]] bool outlasts(Interval call, Interval run) const {
    return run.end <= call.end + skew_ && run.length() <= call.length() + kSlack;
  }
  [[nodiscard]] SmPool poolOf(Row operation) const;
  [[nodiscard]] const SmLimits& limitsOf(StreamId stream) const {
    return pools_[poolOfStream_[number(stream)]].limits;
  }
  /// Nothing for a copy, or a kernel whose size was not recorded.
  [[nodiscard]] const std::optional<Occupancy>& occupancyOf(Row operation) const {
    const Operation& info = trace().operations.info[operation];
    return occupancies_[pools_[poolOfStream_[number(info.stream)]].model][number(info.shape)];
  }
  /// The resource that the operation needs, and how much of it.
  [[nodiscard]] std::pair<ResourceIndex, std::uint16_t> needOf(Row operation) const;
  [[nodiscard]] std::size_t resourceCount() const { return kResourcesPerPool * pools_.size(); }

private:
  /// Its SMs, and a copy engine for each direction.
  static constexpr std::size_t kResourcesPerPool = 3;

  struct Pool {
    SmLimits limits;
    /// The pool of the whole GPU, which has the copy engines.
    std::size_t whole = 0;
    bool oneEngine = false;
    /// Into `occupancies_`, which GPUs of one model share.
    std::size_t model = 0;
  };

  void findPools();
  void findIslands();
  void measure();
  /// Whether the call after that operation's own is a sync that had to wait for it.
  [[nodiscard]] bool isSyncedAtOnce(Row operation) const;
  void findBlockingLaunches();
  void cutIntoWindows(std::size_t operationsPerWindow, std::span<const Interval> given);

  const Part* part_;
  const Platform* platform_;
  std::vector<bool> judged_;
  std::vector<CallKind> kinds_;  ///< By NameId.
  /// By process and correlation id.
  std::vector<std::uint64_t> syncKeys_;
  std::vector<const Sync*> syncs_;
  Nanos latency_{};
  Nanos skew_{};
  Nanos usualLaunch_{};
  Nanos usualGap_{};
  std::set<std::uint32_t> blocking_;
  std::vector<Pool> pools_;
  std::vector<std::size_t> poolOfStream_;
  /// For each model of GPU, by ShapeId.
  std::vector<std::vector<std::optional<Occupancy>>> occupancies_;
  std::vector<Window> windows_;
  std::vector<IslandLanes> islands_;
};

}  // namespace overlapse::schedule
