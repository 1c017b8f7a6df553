#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/analysis/part.h"
#include "core/base/interval_union.h"
#include "core/explain/device_history.h"
#include "core/trace/call_kinds.h"

namespace overlapse::explain {

/// All that one operation had to wait for, by CUDA's own rules of order. The rules for each cause read this.
struct Situation {
  Row row = 0;
  Interval time;
  /// kNoRow if the file has no calls. The two instants are then its own start.
  Row call = kNoRow;
  /// When its call began, and when the GPU can have had it.
  Nanos called{};
  Nanos issued{};
  /// When the process had issued the operation before.
  Nanos previousIssue{};

  // Each is the end of an operation.
  Stamp stream;  ///< What its stream had before it.
  Stamp event;   ///< What the events that its stream waited for come after. The time can be known without the
                 ///< row.
  Stamp defaultStream;  ///< What the legacy default stream orders it after.
  Stamp device;         ///< All that was issued to its GPU before it.

  /// Whether a wait for an event was issued just before it, with or without a record of which.
  bool followsWait = false;
  /// Whether it is a node of a graph, whose edges no trace records.
  bool inGraph = false;
  /// Absent unless this launch loaded its kernel.
  std::optional<Confidence> loaded;
  const DeviceHistory* history = nullptr;
};

/// The dependencies among the operations that one process has in and around a part. For one thread.
class Model {
public:
  /// `operations` are those that touch the part's window.
  Model(const Part& part, const Platform& platform, std::uint32_t process, std::span<const Row> operations);

  [[nodiscard]] const Part& part() const { return *part_; }
  [[nodiscard]] const Trace& trace() const { return *part_->trace; }
  [[nodiscard]] const Platform& platform() const { return *platform_; }
  [[nodiscard]] std::uint32_t process() const { return process_; }
  /// Up to this long from ready to running is the system's own delay, and no wait.
  [[nodiscard]] Nanos latency() const { return latency_; }
  [[nodiscard]] CallKind kindOf(Row call) const { return kinds_[number(trace().calls.info[call].name)]; }

  /// The operations by the start of their calls.
  [[nodiscard]] const Timed<Stamp>& issues() const { return issues_; }
  /// The end of all that had been issued before `instant`, to the GPU that was issued to last.
  [[nodiscard]] Stamp drainedAt(Nanos instant) const;
  /// The times in which two or more streams of that operation's GPU had unfinished work.
  [[nodiscard]] const IntervalUnion& severalStreams(Row operation) const {
    return severalStreams_.at(trace().streamOf(operation).device);
  }
  /// The calls of the process in the window, by their starts. Only on Windows and WSL2, where any of them can
  /// send work off.
  [[nodiscard]] const Timed<Stamp>& flushes() const { return flushes_; }
  [[nodiscard]] std::optional<Confidence> loadedItsKernel(Row operation) const;
  /// Whether CUPTI says that the driver compiled code within that call.
  [[nodiscard]] bool compiled(Row call) const {
    return compiling_.contains(trace().calls.info[call].correlation);
  }

  /// In order of issue.
  void forEachSituation(const std::function<void(const Situation&)>& visit) const;

private:
  struct EventWait {
    Nanos time{};  ///< Of the call.
    /// Absent if the file does not say which stream waited.
    std::optional<StreamId> stream;
    Stamp until;
  };

  /// Kernels compete only with those that can use the same SMs.
  struct SmPool {
    std::uint32_t device = 0;
    /// Of a green context: its id, and its SMs.
    std::uint32_t context = 0;
    std::optional<std::uint32_t> sms;

    auto operator<=>(const SmPool&) const = default;
  };

  [[nodiscard]] SmPool poolOf(Row operation) const;
  void addCalls();
  void addEventWaits();
  [[nodiscard]] std::vector<Stamp> firstLaunches() const;
  void findLoads();
  void addDrains();
  [[nodiscard]] Nanos endOfLaunch(std::size_t position) const;

  const Part* part_;
  const Platform* platform_;
  std::uint32_t process_;
  Nanos latency_;
  std::vector<CallKind> kinds_;  ///< By NameId.
  Timed<Stamp> issues_;
  std::vector<Row>
      drains_;  ///< For each of `issues_`, of it and those before on its GPU, the one that ends last.
  std::map<SmPool, DeviceHistory> histories_;
  std::map<std::uint32_t, IntervalUnion> severalStreams_;
  Timed<EventWait> eventWaits_;
  Timed<Stamp> flushes_;
  std::map<Row, Confidence> loads_;
  std::set<Correlation> compiling_;
};

}  // namespace overlapse::explain
