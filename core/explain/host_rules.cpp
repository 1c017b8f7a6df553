#include "core/explain/rules.h"

namespace overlapse::explain {
namespace {

using namespace std::chrono_literals;
using enum Confidence;

/// Calls that do not block take less.
constexpr Nanos kShortestBlock = 25us;
constexpr Nanos kShortestLoad = 50us;
constexpr Nanos kShortestContext = 10ms;
/// Fewer queries in a row, or over less time, are only a look at how far the work is.
constexpr Row kFewestPolls = 4;
constexpr Nanos kShortestPolling = 100us;
/// Between the clocks of the host and the GPU.
constexpr Nanos kSkew = 5us;

struct Call {
  const Model* model = nullptr;
  /// Queries in a row count as one call, and this is the last of them.
  Row row = kNoRow;
  Row repeats = 1;
  CallKind kind{};
  Interval time;
  /// What it issued; kNoRow if nothing.
  Row operation = kNoRow;
  std::optional<Confidence> launchesBlock;

  [[nodiscard]] const Shape* shape() const {
    return operation == kNoRow ? nullptr : &model->trace().shapeOf(operation);
  }
  [[nodiscard]] bool outlastsItsOperation() const {
    return operation != kNoRow && model->trace().operations.end[operation] <= time.end + kSkew;
  }

  /// How long the GPU went on with earlier work after the call began, if the call returned only when that was
  /// done.
  [[nodiscard]] Nanos timeForDrain() const {
    const Nanos drained = model->drainedAt(time.start).time;
    return drained > time.start && drained <= time.end + kSkew ? drained - time.start : Nanos{};
  }
};

struct Diagnosis {
  Cause cause;
  Confidence confidence = Observed;
};

using Verdict = std::optional<Diagnosis>;

Verdict when(bool holds, Cause cause, Confidence confidence = Observed) {
  return holds ? Verdict({cause, confidence}) : std::nullopt;
}

// No record says when the context is made. It is in the first call that needs one, which is also the first to
// take long.
Verdict startUp(const Call& c) {
  if (c.kind == CallKind::StartUp || c.model->compiled(c.row)) {
    return when(c.time.length() > kShortestLoad, Cause::StartUp);
  }
  if (c.time.length() < kShortestContext || c.repeats > 1) return {};
  const Trace& trace = c.model->trace();
  const auto startedBefore = [&](const Lane& lane) {
    return trace.streams[StreamId{lane.track}].process == c.model->process() &&
           trace.operations.start[lane.first] < c.time.start + (c.time.length() / 2);
  };
  if (std::ranges::any_of(trace.operationLanes.lanes, startedBefore)) return {};
  const Lane& lane = trace.callLanes.holding(c.row);
  for (Row row = lane.first; row < c.row; ++row) {
    const CallKind earlier = c.model->kindOf(row);
    if (earlier == CallKind::Allocate || earlier == CallKind::Release) return {};
  }
  return Diagnosis{Cause::StartUp, Inferred};
}

Verdict hostSync(const Call& c) {
  return when(isHostSync(c.kind), Cause::HostSync);
}

// A loop of queries is a sync if it stopped when an operation had just ended.
Verdict polling(const Call& c) {
  if (c.repeats < kFewestPolls || c.time.length() < kShortestPolling) return {};
  const Trace& trace = c.model->trace();
  const Interval lastTwo{trace.calls.start[c.row - 1] - c.model->latency(), c.time.end + kSkew};
  const auto endsThen = [&](const Lane& lane) {
    const Lane rows = rowsTouching(trace.operations, lane, lastTwo);
    return rows.first < rows.last && trace.operations.end[rows.first] <= lastTwo.end &&
           trace.streams[StreamId{lane.track}].process == c.model->process();
  };
  return when(std::ranges::any_of(trace.operationLanes.lanes, endsThen), Cause::HostSync, Inferred);
}

// An upload of pageable memory returns before it ends, and a copy within the device does not block at all.
Verdict blockingCopy(const Call& c) {
  if (c.operation == kNoRow) return {};
  const MemoryKind target = c.shape()->destination;
  const bool setsHostMemory =
      c.kind == CallKind::Memset && (target == MemoryKind::Pinned || target == MemoryKind::Managed);
  if (c.kind != CallKind::BlockingCopy && !setsHostMemory) return {};
  const CopyDirection direction = c.shape()->direction;
  return when(direction == CopyDirection::HostToDevice || direction == CopyDirection::DeviceToHost ||
                  (c.outlastsItsOperation() && c.time.length() > kShortestBlock),
              Cause::BlockingCopy);
}

Verdict pageableCopy(const Call& c) {
  const Shape* shape = c.shape();
  if (shape == nullptr || shape->kind != OperationKind::Copy || c.kind == CallKind::LaunchGraph) return {};
  const MemoryKind host =
      shape->direction == CopyDirection::DeviceToHost ? shape->destination : shape->source;
  if (host == MemoryKind::Pageable) {
    return when(c.time.length() > kShortestBlock || c.outlastsItsOperation(), Cause::PageableCopy);
  }
  return when(host == MemoryKind::Unknown && shape->direction != CopyDirection::DeviceToDevice &&
                  !c.launchesBlock && c.outlastsItsOperation() && c.time.length() > c.model->latency(),
              Cause::PageableCopy, Inferred);
}

Verdict launchBlocking(const Call& c) {
  return when(c.launchesBlock && c.outlastsItsOperation(), Cause::LaunchBlocking,
              c.launchesBlock.value_or(Inferred));
}

Verdict loadingCall(const Call& c) {
  if (c.time.length() <= kShortestLoad) return {};
  if (c.kind == CallKind::LoadLibrary) return Diagnosis{Cause::LazyLoading};
  const auto loaded = c.operation == kNoRow ? std::nullopt : c.model->loadedItsKernel(c.operation);
  return when(loaded.has_value(), Cause::LazyLoading, loaded.value_or(Inferred));
}

// Some calls are known to wait for the device. Any other has to have spent most of a long time doing so.
Verdict implicitSync(const Call& c) {
  if (c.time.length() <= kShortestBlock || c.operation != kNoRow || c.repeats > 1) return {};
  const Nanos waited = c.timeForDrain();
  if (c.kind == CallKind::Release) return when(waited > kShortestBlock, Cause::ImplicitSync);
  return when(waited > 8 * kShortestBlock && waited > c.time.length() * 7 / 10, Cause::ImplicitSync,
              Inferred);
}

Verdict slowAllocation(const Call& c) {
  return when(
      (c.kind == CallKind::Allocate || c.kind == CallKind::Release) && c.time.length() > kShortestLoad,
      Cause::SlowAllocation);
}

/// The first that holds counts.
constexpr std::array kHostRules{startUp,        hostSync,    polling,      blockingCopy,  pageableCopy,
                                launchBlocking, loadingCall, implicitSync, slowAllocation};

/// Where the variable was not recorded, it shows in that no kernel of some length outlasts its call.
std::optional<Confidence> launchesBlock(const Model& model) {
  const auto& variables = model.platform().variables;
  if (const auto set = variables.find("CUDA_LAUNCH_BLOCKING"); set != variables.end()) {
    return set->second == "1" ? std::optional(Observed) : std::nullopt;
  }
  const Trace& trace = model.trace();
  std::size_t evidence = 0;
  for (const auto& [called, row] : model.issues().entries) {
    const Row call = trace.issuingCall[row];
    if (call == kNoRow || trace.shapeOf(row).kind != OperationKind::Kernel) continue;
    if (trace.operations.end[row] > trace.calls.end[call] + kSkew) return std::nullopt;
    evidence += static_cast<std::size_t>(trace.operations.time(row).length() > kShortestBlock);
  }
  return evidence >= 2 ? std::optional(Inferred) : std::nullopt;
}

/// The part's operations that each thread issued.
std::map<ThreadId, Timed<Stamp>> issuesByThread(const Model& model, const std::vector<bool>& judged) {
  std::map<ThreadId, Timed<Stamp>> threads;
  for (const Stamp& issue : model.issues().entries) {
    const Row call = model.trace().issuingCall[issue.row];
    if (call != kNoRow && judged[issue.row]) {
      appendTo(threads[model.trace().calls.info[call].thread].entries, issue);
    }
  }
  return threads;
}

void addCall(Call call, const Timed<Stamp>& issues, Interval within, std::vector<Wait>& waits) {
  const Trace& trace = call.model->trace();
  const std::size_t own = issues.countBefore(call.time.start);
  if (own < issues.entries.size() && issues.entries[own].time < call.time.end) {
    call.operation = issues.entries[own].row;
  }
  // Work has to follow it, or it held nothing back.
  const std::size_t next = issues.countBefore(call.time.end);
  if (next == issues.entries.size() || issues.entries[next].time >= within.end) return;
  if (call.operation != kNoRow && call.kind == CallKind::Other) {
    call.kind = call.model->kindOf(trace.issuingCall[call.operation]);
  }
  for (const auto rule : kHostRules) {
    const Verdict verdict = rule(call);
    if (!verdict) continue;
    appendTo(waits, {.time = call.time.clippedTo(within),
                     .operation = issues.entries[next].row,
                     .blocker = {SpanKind::Call, call.row},
                     .cause = verdict->cause,
                     .confidence = verdict->confidence,
                     .blocksHost = true});
    return;
  }
}

}  // namespace

void addBlockingCalls(const Model& model, const std::vector<bool>& judged, std::vector<Wait>& waits) {
  const Trace& trace = model.trace();
  const auto blocking = launchesBlock(model);
  for (const auto& [thread, issues] : issuesByThread(model, judged)) {
    // The calls in the other lanes lie inside these.
    const Lane outermost = trace.callLanes.ofTrack(number(thread)).front();
    for (const Interval& within : model.part().issued) {
      const Lane rows = rowsTouching(trace.calls, outermost, within);
      for (Row row = rows.first; row < rows.last; ++row) {
        const Row first = row;
        const CallKind kind = model.kindOf(row);
        while (kind == CallKind::Query && row + 1 < rows.last && model.kindOf(row + 1) == kind) ++row;
        const Interval time{trace.calls.start[first], trace.calls.end[row]};
        addCall({&model, row, row - first + 1, kind, time, kNoRow, blocking}, issues, within, waits);
      }
    }
  }
}

}  // namespace overlapse::explain
