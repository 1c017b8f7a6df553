#include "core/explain/rules.h"

namespace overlapse::explain {
namespace {

using namespace std::chrono_literals;
using enum Confidence;

/// From the end of one operation to the start of the next, at best, and between clocks.
constexpr Nanos kGap = 3us;

/// An operation was ready by all known rules of order, and had not started.
struct Stall {
  const Model* model = nullptr;
  const Situation* s = nullptr;
  Interval time;
  /// By row, what last held each operation that was issued before it.
  const std::vector<Cause>* causes = nullptr;

  [[nodiscard]] const Trace& trace() const { return model->trace(); }
  [[nodiscard]] bool hasOneEngine() const {
    const Gpu* gpu = model->platform().gpu(trace().streamOf(s->row).device);
    return gpu != nullptr && gpu->copyEngines == 1U;
  }
  /// Whether the stall ended as a result of what happened at that instant.
  [[nodiscard]] bool endsRightAfter(Nanos instant) const {
    return instant > time.start && instant <= time.end + kGap && instant >= time.end - model->latency();
  }

  /// The last of it, from `since` on.
  [[nodiscard]] std::optional<Wait> wait(Cause cause, Confidence confidence, Row blocker,
                                         Nanos since = Nanos::min()) const {
    return Wait{{std::max(since, time.start), time.end},
                s->row,
                {SpanKind::Operation, blocker},
                cause,
                s->call == kNoRow ? Inferred : confidence};
  }
};

std::optional<Wait> copyEngine(const Stall& stall) {
  const auto use = stall.s->history->engineUseBefore(stall.time.end, stall.s->row);
  if (!use || !stall.endsRightAfter(use->last.time)) return {};
  const bool oneEngine = stall.hasOneEngine();
  const bool sameWay =
      stall.trace().shapeOf(use->last.row).direction == stall.trace().shapeOf(stall.s->row).direction;
  if (!sameWay && !oneEngine && stall.s->call == kNoRow) return {};
  return stall.wait(Cause::CopyEngine, sameWay || oneEngine ? Observed : Inferred, use->last.row,
                    stall.s->call == kNoRow ? stall.trace().operations.start[use->last.row] : use->since);
}

std::optional<Wait> gpuFull(const Stall& stall) {
  const DeviceHistory& history = *stall.s->history;
  const auto before = [&](Nanos lead) {
    return history.crowdingBefore(std::max(stall.time.end - lead, stall.time.start + Nanos(1)), stall.s->row);
  };
  auto crowding = before({});
  for (const Nanos lead : {kGap, 3 * kGap, stall.model->latency()}) {
    crowding = crowding ? crowding : before(lead);
  }
  if (!crowding) return {};
  // Between two kernels of another stream there is a moment with room, which this one can miss.
  constexpr int kSamples = 4;
  int crowded = 0;
  for (int i = 0; i < kSamples && crowding->since > stall.time.start && stall.s->call != kNoRow; ++i) {
    crowded += static_cast<int>(before(stall.time.length() * ((2 * i) + 1) / (2 * kSamples)).has_value());
  }
  auto wait = stall.wait(Cause::GpuFull, history.limits().known ? Observed : Inferred, crowding->kernel,
                         crowded >= kSamples - 1 ? stall.time.start : crowding->since);
  wait->limit = crowding->limit;
  return wait;
}

// Loading waits until the GPU has done all that it was given before.
std::optional<Wait> lazyLoading(const Stall& stall) {
  const Situation& s = *stall.s;
  constexpr Nanos kLongestLoad = 2ms;
  if (!s.loaded || s.device.time > stall.time.end + kGap ||
      std::max(s.device.time, stall.time.start) < stall.time.end - kLongestLoad) {
    return {};
  }
  return stall.wait(Cause::LazyLoading, *s.loaded, s.device.time > stall.time.start ? s.device.row : kNoRow);
}

// For files that have the call and not which event it was for.
std::optional<Wait> unrecordedEvent(const Stall& stall) {
  if (!stall.s->followsWait) return {};
  const Stamp ended = stall.s->history->lastEndOfThoseBefore(stall.time.end);
  if (stall.endsRightAfter(ended.time)) return stall.wait(Cause::EventWait, Inferred, ended.row);
  for (const Stamp& start : stall.s->history->startsBefore(stall.time.end)) {
    if (stall.endsRightAfter(stall.trace().operations.end[start.row])) {
      return stall.wait(Cause::EventWait, Inferred, start.row);
    }
  }
  return {};
}

// A queue is served in order, so an operation cannot start before an earlier one in it that is itself
// waiting.
std::optional<Wait> queueAliasing(const Stall& stall) {
  const Trace& trace = stall.trace();
  const Operation& own = trace.operations.info[stall.s->row];
  const bool oneEngine = stall.hasOneEngine();
  std::optional<Wait> found;
  for (const auto& [start, row] : stall.s->history->startsBefore(stall.time.end + kGap)) {
    const Operation& other = trace.operations.info[row];
    if (!stall.endsRightAfter(start) || start < stall.time.start + stall.model->latency() ||
        other.stream == own.stream || trace.issuedAt(row) >= stall.s->called) {
      continue;
    }
    if ((*stall.causes)[row] == Cause::LazyLoading) return stall.wait(Cause::LazyLoading, Inferred, row);
    // The one engine has a queue of its own, whose first copy can be waiting for a kernel.
    if (oneEngine && trace.shapes[own.shape].kind == OperationKind::Copy &&
        trace.shapes[other.shape].kind == OperationKind::Copy) {
      return stall.wait(Cause::CopyEngine, Inferred, row);
    }
    // Kernels and copies have queues of their own, which are numbered alike.
    const bool comparable =
        own.queue != QueueId::Unknown && trace.shapes[own.shape].kind == trace.shapes[other.shape].kind;
    if (comparable && own.queue == other.queue) return stall.wait(Cause::QueueAliasing, Observed, row);
    if (!comparable) found = stall.wait(Cause::QueueAliasing, Inferred, row);
  }
  return found;
}

// The GPU had nothing to do, and the operation started when the host next called CUDA.
std::optional<Wait> driverBatching(const Stall& stall) {
  const Nanos latency = stall.model->latency();
  const Stamp* call = stall.model->flushes().lastBefore(stall.time.end);
  if (call == nullptr || call->time < stall.time.end - (4 * latency)) return {};
  const Nanos idleSince =
      std::max(stall.time.start, stall.s->history->lastEndOfThoseBefore(stall.time.end).time);
  if (call->time < idleSince + latency) return {};
  return Wait{{idleSince, stall.time.end},
              stall.s->row,
              {SpanKind::Call, call->row},
              Cause::DriverBatching,
              Inferred};
}

/// Each explains the end of a stall, and the first that does counts. Then they are tried on what is left.
constexpr std::array kGpuRules{copyEngine,      gpuFull,       lazyLoading,
                               unrecordedEvent, queueAliasing, driverBatching};
/// These can hold for the shortest of stalls, and without calls.
constexpr std::size_t kRulesOfResources = 2;

class Attribution {
public:
  Attribution(const Model& model, const IntervalUnion& blocked, std::vector<Wait>& waits)
      : model_(&model),
        blocked_(&blocked),
        waits_(&waits),
        causes_(model.trace().operations.size(), Cause::Unexplained) {}

  void add(const Situation& s) {
    const Nanos free = std::max(s.stream.time, model_->part().window.start);
    if (s.inGraph) {
      if (s.call != lastGraph_) addHostBound(s, std::max(free, s.device.time));
      lastGraph_ = s.call;
      return;
    }
    const std::size_t before = waits_->size();
    const Nanos ready = addOrdering(s, s.call == kNoRow ? free : std::max(free, s.issued));
    addStall(s, {ready, s.time.start});
    // What came late and then had to wait all the same has lost nothing by it.
    const bool heldAnyway = std::any_of(
        waits_->begin() + static_cast<std::ptrdiff_t>(before), waits_->end(), [](const Wait& wait) {
          return wait.cause != Cause::Unexplained && wait.cause != Cause::DriverBatching;
        });
    if (s.call != kNoRow && !heldAnyway) {
      addHostBound(s,
                   std::max({free, s.event.time, holds(s, s.defaultStream) ? s.defaultStream.time : free}));
    }
    addSingleStream(s);
  }

private:
  /// An order that the operation did not keep to was not there: its stream was a per-thread one, say.
  static bool holds(const Situation& s, Stamp order) { return order.time <= s.time.start + kGap; }

  void keep(const Wait& wait) {
    if (wait.time.length() <= Nanos{}) return;
    appendTo(*waits_, wait);
    causes_[wait.operation] = wait.cause;
  }

  /// Returns when the events and the default stream let it go.
  Nanos addOrdering(const Situation& s, Nanos from) {
    const Trace& trace = model_->trace();
    const bool byEvent = holds(s, s.event) && s.event.time > from;
    bool byDefault = holds(s, s.defaultStream) && s.defaultStream.time > (byEvent ? s.event.time : from) &&
                     s.call != kNoRow;
    const bool known = byDefault && trace.streamOf(s.row).kind != StreamKind::Unknown &&
                       trace.streamOf(s.defaultStream.row).kind != StreamKind::Unknown;
    byDefault = byDefault && (known || s.defaultStream.time >= s.time.start - model_->latency());
    if (!byEvent && !byDefault) return from;
    const Stamp last = byDefault ? s.defaultStream : s.event;
    const Nanos until = std::min(last.time, s.time.start);
    keep({{from, until},
          s.row,
          {SpanKind::Operation, last.row},
          byDefault ? Cause::DefaultStream : Cause::EventWait,
          known || !byDefault ? Observed : Inferred});
    return until;
  }

  void addStall(const Situation& s, Interval time) {
    constexpr int kMostCauses = 4;
    for (int i = 0; i < kMostCauses && time.length() > kGap; ++i) {
      const bool longEnough = time.length() > model_->latency() && s.call != kNoRow;
      std::optional<Wait> wait;
      for (const auto rule : std::span(kGpuRules).first(longEnough ? kGpuRules.size() : kRulesOfResources)) {
        if (!wait) wait = rule({model_, &s, time, &causes_});
      }
      if (!wait && longEnough) keep({.time = time, .operation = s.row, .confidence = Inferred});
      if (!wait) return;
      keep(*wait);
      if (s.call == kNoRow) return;
      time.end = wait->time.start;
    }
  }

  // Only the time since the host issued the operation before counts. Or a stream that is seldom used would
  // always be late.
  void addHostBound(const Situation& s, Nanos ready) {
    const Part& part = model_->part();
    const auto within = std::ranges::upper_bound(part.issued, s.called, {}, &Interval::end);
    // Before its first operation, a whole program is setting up.
    const bool setsUp = !s.device.exists() && part.processes.empty();
    if (within == part.issued.end() || setsUp) return;
    Interval late{std::max({ready, s.previousIssue, within->start}), s.issued};
    if (late.end <= late.start) return;
    if (const auto crowding = s.history->crowdingBefore(late.start + (late.length() / 2), s.row)) {
      late.start = std::max(late.start, model_->trace().operations.end[crowding->kernel]);
    }
    blocked_->forEachGapIn(late, [&](Interval gap) {
      appendTo(*waits_, {gap, s.row, {SpanKind::Call, s.call}, Cause::HostBound});
    });
  }

  void addSingleStream(const Situation& s) {
    if (!s.stream.exists() || !s.history->occupancy(s.row) || !s.history->occupancy(s.stream.row)) return;
    const Trace& trace = model_->trace();
    const Occupancy& ahead = *s.history->occupancy(s.stream.row);
    const Interval run = trace.operations.time(s.stream.row);
    // Without calls, only starting at once shows that it was queued.
    if (s.call == kNoRow && s.time.start - run.end > 2 * kGap) return;
    const Interval queued{s.call == kNoRow ? run.start : std::max(run.start, s.issued),
                          std::min(run.end, s.time.start)};
    // A file that does not describe its GPU may be of a small one.
    constexpr std::uint64_t kFewestSms = 16;
    const bool leavesRoom =
        s.history->limits().known ? 2 * ahead.blocks <= ahead.capacity : ahead.blocks <= kFewestSms;
    if (queued.end <= queued.start || !leavesRoom || s.history->crowdingBefore(queued.end, s.row)) return;
    model_->severalStreams(s.row).forEachGapIn(queued, [&](Interval gap) {
      appendTo(*waits_, {gap, s.row, {SpanKind::Operation, s.stream.row}, Cause::SingleStream, Inferred});
    });
  }

  const Model* model_;
  const IntervalUnion* blocked_;
  std::vector<Wait>* waits_;
  std::vector<Cause> causes_;
  Row lastGraph_ = kNoRow;
};

}  // namespace

void addWaitsOfOperations(const Model& model, const std::vector<bool>& judged, const IntervalUnion& blocked,
                          std::vector<Wait>& waits, const Watch& watch) {
  constexpr std::size_t kOperationsPerCheck = 1U << 16U;
  Attribution attribution(model, blocked, waits);
  std::size_t count = 0;
  model.forEachSituation([&](const Situation& s) {
    if (++count % kOperationsPerCheck == 0) watch.throwIfStopped();
    if (judged[s.row] && !model.trace().lostItsCall(s.row)) attribution.add(s);
  });
}

}  // namespace overlapse::explain
