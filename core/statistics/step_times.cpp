#include "core/statistics/step_times.h"

#include <algorithm>

#include "core/base/interval_union.h"
#include "core/base/sort_runs.h"
#include "core/trace/names/call_kinds.h"

namespace overlapse {
namespace {

/// A host can be far ahead of its GPU.
Interval whenIssued(const Trace& trace, std::uint32_t process, Interval time) {
  const auto issueOf = [&](Nanos instant) {
    return std::min(instant, firstIssueFrom(trace, process, instant).value_or(instant));
  };
  return {issueOf(time.start), std::max(issueOf(time.start), issueOf(time.end))};
}

/// The ranges of a process that can be parts of its steps, none within another.
class RangesOfStep {
public:
  RangesOfStep(const Trace& trace, const Steps& steps,
               const std::function<bool(std::string_view)>& isOfLibrary) {
    std::vector<std::optional<bool>> counts(trace.names.size());
    for (Row row = 0; row < trace.ranges.size(); ++row) {
      const HostSpan& range = trace.ranges.info[row];
      std::optional<bool>& known = counts[number(range.name)];
      if (!known) {
        known = !isOfLibrary(trace.names[range.name]) && stepNameOf(trace.names[range.name]) != steps.name;
      }
      // Libraries have NVTX domains of their own, and a line says more than their ranges.
      const bool isOwn = range.domain == NameId::None || trace.stacks.empty();
      if (*known && isOwn && trace.threads[range.thread].process == steps.process &&
          trace.ranges.time(row).length() < steps.spread.most) {
        all_.push_back({trace.ranges.time(row), range.name});
      }
    }
    std::ranges::sort(all_, {},
                      [](const Entry& entry) { return std::pair(entry.time.start, -entry.time.length()); });
    dropFrames(trace, steps);
    Nanos reach = Nanos::min();
    std::erase_if(all_, [&](const Entry& entry) {
      if (entry.time.start < reach) return true;
      reach = entry.time.end;
      return false;
    });
  }

  [[nodiscard]] bool empty() const { return all_.empty(); }

  [[nodiscard]] std::optional<NameId> at(Nanos instant) const {
    const auto found = firstAfter(instant);
    return found != all_.end() && found->time.contains(instant) ? std::optional(found->name) : std::nullopt;
  }

  /// The next instant at which at() can change.
  [[nodiscard]] Nanos edgeAfter(Nanos instant) const {
    const auto found = firstAfter(instant);
    if (found == all_.end()) return Nanos::max();
    return found->time.contains(instant) ? found->time.end : found->time.start;
  }

private:
  struct Entry {
    Interval time;
    NameId name{};
  };

  [[nodiscard]] std::vector<Entry>::const_iterator firstAfter(Nanos instant) const {
    return std::ranges::upper_bound(all_, instant, {}, [](const Entry& entry) { return entry.time.end; });
  }

  /// A range around nearly all of each step would hide those within it.
  void dropFrames(const Trace& trace, const Steps& steps) {
    std::vector<Nanos> totals(trace.names.size());
    const Interval time = steps.steadyTime();
    const Interval issued = whenIssued(trace, steps.process, time);
    for (const Entry& entry : all_) totals[number(entry.name)] += entry.time.clippedTo(issued).length();
    std::erase_if(all_, [&](const Entry& entry) {
      return totals[number(entry.name)] > steps.lengthOf(issued) / 10 * 9;
    });
  }

  std::vector<Entry> all_;
};

class StepAccount {
public:
  StepAccount(const Part& part, const Steps& steps, RangesOfStep ranges)
      : part_(&part),
        steps_(&steps),
        trace_(part.trace.get()),
        process_(steps.process),
        ranges_(std::move(ranges)),
        waits_(trace_->calls.size()) {
    for (const std::string& name : trace_->names) {
      waitsByName_.push_back(isHostSync(callKindOf(name)) || callKindOf(name) == CallKind::BlockingCopy);
    }
  }

  TimesByPlace times() && {
    addOperations();
    for (const Interval& slice : issuing_.empty() ? std::vector<Interval>() : part_->slices()) {
      addHost(whenIssued(*trace_, process_, slice));
    }
    return std::move(times_);
  }

private:
  StepTimes& at(StackId stack, Nanos instant) { return times_[{stack, ranges_.at(instant)}]; }

  [[nodiscard]] Nanos timeIntoStep(Nanos instant) const {
    const auto step = std::ranges::upper_bound(steps_->all, instant, {}, &Interval::end);
    return step == steps_->all.end() || instant < step->start ? Nanos{}
                                                              : steps_->lengthOf({step->start, instant});
  }

  /// A launch that finds so many operations pending in its stream has to wait for room.
  [[nodiscard]] bool foundQueueFull(Row operation, Row call) const {
    constexpr Row kPending = 896;
    const Spans<Operation>& operations = trace_->operations;
    return operation >= kPending && !trace_->shapeOf(operation).graphNode &&
           operations.info[operation - kPending].stream == operations.info[operation].stream &&

           operations.start[operation - kPending] > trace_->calls.start[call];
  }

  /// A node counts for the line that captured it, unless the graph's other launches have no nodes, or that
  /// line is the one that launches it: JAX captures in its first call, which can lie outside the loop.
  [[nodiscard]] StackId stackInStep(Row operation) const {
    const StackId own = trace_->stackOf(operation);
    const Row call = trace_->issuingCall[operation];
    if (call == kNoRow || trace_->calls.info[call].stack == own) return own;
    const StackId launch = trace_->calls.info[call].stack;
    const auto placeOf = [&](StackId stack) { return trace_->sites.placeOf(trace_->sites.of(stack).line); };
    return trace_->nodes.nameIfWhole(trace_->operations.info[operation].shape) ||
                   placeOf(own) == placeOf(launch)
               ? launch
               : own;
  }

  void addOperations() {
    std::map<std::uint32_t, UnionLength> devices;
    for (const Row row : part_->operations) {
      const Stream& stream = trace_->streamOf(row);
      if (stream.process != process_) continue;
      UnionLength& busy = devices[stream.device];
      const Nanos before = busy.length;
      busy.add(part_->clipped(trace_->operations.time(row)));
      const Row call = trace_->issuingCall[row];
      StepTimes& times = at(stackInStep(row), trace_->issuedAt(row));
      times.gpu += busy.length - before;
      times.lateness += static_cast<double>((busy.length - before).count()) *
                        static_cast<double>(timeIntoStep(trace_->operations.start[row]).count());
      if (call == kNoRow) continue;
      const Shape& shape = trace_->shapeOf(row);
      const bool downloads =
          shape.direction == CopyDirection::DeviceToHost && shape.destination == MemoryKind::Pageable;
      if (downloads || foundQueueFull(row, call)) waits_[call] = true;
      const ThreadId thread = trace_->calls.info[call].thread;
      if (std::ranges::count(issuing_, thread) == 0) issuing_.push_back(thread);
    }
  }

  /// The thread that begins a step has its loop. Another, such as autograd's, launches on its behalf.
  void addHost(Interval time) {
    struct Start {
      Nanos time;
      Row row;
    };
    std::vector<Start> calls;
    for (const ThreadId thread : issuing_) {
      for (const Lane& lane : trace_->callLanes.ofTrack(number(thread))) {
        const Lane rows = rowsTouching(trace_->calls, lane, time);
        for (Row row = rows.first; row < rows.last; ++row) calls.push_back({trace_->calls.start[row], row});
      }
    }
    sortRuns(calls, &Start::time);
    StackId stack = StackId::None;
    for (const auto [start, row] : calls) {
      const HostSpan& call = trace_->calls.info[row];
      const Interval own = trace_->calls.time(row).clippedTo(time);
      // A library's own thread knows nothing of the line that it works for.
      const auto hasLine = [&](StackId other) { return trace_->sites.of(other).line != StackId::None; };
      if (hasLine(call.stack) || !hasLine(stack)) stack = call.stack;
      addPause({time.start, own.start}, stack);
      StepTimes& times = at(stack, own.start);
      (waits_[row] || waitsByName_[number(call.name)] ? times.waiting : times.host) += own.length();
      time.start = own.end;
    }
    addPause(time, stack);
  }

  /// What no sample shows counts as the way to the next call.
  void addPause(Interval time, StackId next) {
    constexpr Nanos kShortestSampled = std::chrono::microseconds(200);
    const auto addUntil = [&](Nanos end, StackId stack) {
      while (time.start < end) {
        const Nanos edge = std::min(end, ranges_.edgeAfter(time.start));
        at(stack, time.start).host += edge - time.start;
        time.start = edge;
      }
    };
    if (time.length() >= kShortestSampled) {
      const Lane rows = trace_->samplesIn(issuing_.front(), time);
      for (Row row = rows.first; row < rows.last; ++row) {
        addUntil(std::min(time.end, trace_->samples.end[row]), trace_->samples.info[row].stack);
      }
    }
    addUntil(time.end, next);
  }

  const Part* part_;
  const Steps* steps_;
  const Trace* trace_;
  std::uint32_t process_;
  RangesOfStep ranges_;
  std::vector<bool> waits_;  ///< By call.
  std::vector<bool> waitsByName_;
  /// In order of their first operation.
  std::vector<ThreadId> issuing_;
  TimesByPlace times_;
};

}  // namespace

StepTimes& StepTimes::operator+=(const StepTimes& other) {
  gpu += other.gpu;
  host += other.host;
  waiting += other.waiting;
  lateness += other.lateness;
  return *this;
}

TimesByPlace timesOfSteps(const Part& part, const Steps& steps,
                          const std::function<bool(std::string_view)>& isOfLibrary) {
  RangesOfStep ranges(*part.trace, steps, isOfLibrary);
  if (ranges.empty() && part.trace->stacks.empty()) return {};
  return StepAccount(part, steps, std::move(ranges)).times();
}

}  // namespace overlapse
