#include "core/explain/model.h"

#include <ranges>

namespace overlapse::explain {
namespace {

using namespace std::chrono_literals;

bool batchesWork(const Platform& platform) {
  return (platform.os == Os::Windows || platform.os == Os::Wsl2) && platform.driverModel != "TCC";
}

/// The operation of that stream that ends at `instant`, if one does.
Row endingAt(const Trace& trace, StreamId stream, Nanos instant) {
  for (const Lane& lane : trace.operationLanes.ofTrack(number(stream))) {
    const auto ends = std::span(trace.operations.end).subspan(lane.first, lane.last - lane.first);
    if (const auto found = std::ranges::lower_bound(ends, instant);
        found != ends.end() && *found == instant) {
      return lane.first + static_cast<Row>(found - ends.begin());
    }
  }
  return kNoRow;
}

/// The legacy default stream waits for all blocking streams of its context, and they for it.
class LegacyOrder {
public:
  /// Returns what the operation comes after.
  Stamp add(const Stream& stream, Stamp end) {
    if (stream.kind == StreamKind::NonBlocking) return {};
    auto& [ofDefault, ofBlocking] = contexts_[{stream.device, stream.context}];
    const bool isDefault = stream.kind == StreamKind::Default;
    (isDefault ? ofDefault : ofBlocking).keepLater(end);
    return isDefault ? ofBlocking : ofDefault;
  }

private:
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<Stamp, Stamp>> contexts_;
};

}  // namespace

Model::Model(const Part& part, const Platform& platform, std::uint32_t process,
             std::span<const Row> operations)
    : part_(&part), platform_(&platform), process_(process), latency_(batchesWork(platform) ? 150us : 25us) {
  for (const std::string& name : trace().names) kinds_.push_back(callKindOf(name));
  std::map<SmPool, Timed<Stamp>> starts;
  reserveColumn(issues_.entries, operations.size());
  for (const Row row : operations) {
    appendTo(starts[poolOf(row)].entries, {trace().operations.start[row], row});
    // One whose call was lost was issued before all whose calls were not.
    const Nanos called = trace().lostItsCall(row) ? trace().extent.start : trace().issuedAt(row);
    issues_.entries.push_back({called, row});
  }
  issues_.sort();
  for (auto& [pool, own] : starts) {
    histories_.try_emplace(pool, trace(), platform.gpu(pool.device), pool.sms, std::move(own), latency_);
  }
  addDrains();
  addEventWaits();
  addCalls();
  findLoads();
}

Model::SmPool Model::poolOf(Row operation) const {
  const Stream& stream = trace().streamOf(operation);
  if (!stream.sms || trace().shapeOf(operation).kind != OperationKind::Kernel) return {stream.device};
  return {stream.device, stream.context, stream.sms};
}

void Model::addDrains() {
  struct Ends {
    Stamp last;
    /// Of any other stream than that of `last`.
    Nanos other = Nanos::min();
  };
  std::map<std::uint32_t, Ends> devices;
  reserveColumn(drains_, issues_.entries.size());
  for (const auto& [called, row] : issues_.entries) {
    const std::uint32_t device = trace().streamOf(row).device;
    auto& [last, other] = devices[device];
    const Nanos end = trace().operations.end[row];
    const bool sameStream =
        last.exists() && trace().operations.info[last.row].stream == trace().operations.info[row].stream;
    severalStreams_[device].add({called, std::min(end, sameStream ? other : last.time)});
    if (!sameStream) other = std::max(other, std::min(end, last.time));
    last.keepLater({end, row});
    drains_.push_back(last.row);
  }
}

void Model::addEventWaits() {
  const Spans<EventMark>& marks = trace().eventMarks;
  for (Row row = 0; row < marks.size(); ++row) {
    const EventMark& mark = marks.info[row];
    const Sync& sync = trace().syncs[mark.sync];
    if (sync.kind != SyncKind::StreamWaitEvent || sync.process != process_ ||
        marks.start[row] < part_->window.start) {
      continue;
    }
    const Stamp until =
        mark.source ? Stamp{mark.source->time, endingAt(trace(), mark.source->stream, mark.source->time)}
                    : Stamp();
    eventWaits_.entries.push_back({trace().calls.start[mark.call], mark.stream, until});
  }
}

void Model::addCalls() {
  const bool namesWaits = std::ranges::count(trace().syncs, SyncKind::StreamWaitEvent, &Sync::kind) > 0;
  const bool batches = batchesWork(*platform_);
  for (const Lane& lane : trace().callLanes.lanes) {
    if (trace().threads[ThreadId{lane.track}].process != process_) continue;
    const Lane rows = rowsTouching(trace().calls, lane, part_->window);
    for (Row row = rows.first; row < rows.last; ++row) {
      if (!namesWaits && kindOf(row) == CallKind::WaitForEvent) {
        eventWaits_.entries.push_back({trace().calls.start[row]});
      }
      if (batches) appendTo(flushes_.entries, {trace().calls.start[row], row});
    }
  }
  eventWaits_.sort();
  flushes_.sort();
}

std::vector<Stamp> Model::firstLaunches() const {
  std::vector<Stamp> firsts(trace().names.size(), {Nanos::max()});
  for (const Lane& lane : trace().operationLanes.lanes) {
    for (Row row = lane.first; row < lane.last && trace().streams[StreamId{lane.track}].process == process_;
         ++row) {
      Stamp& first = firsts[number(trace().shapeOf(row).name)];
      if (trace().issuedAt(row) < first.time && trace().shapeOf(row).kind == OperationKind::Kernel) {
        first = {trace().issuedAt(row), row};
      }
    }
  }
  return firsts;
}

void Model::findLoads() {
  std::set<Correlation> loading;
  for (const HostSpan& overhead : trace().overheads.info) {
    if (trace().threads[overhead.thread].process != process_ || overhead.correlation == Correlation::None) {
      continue;
    }
    if (containsIgnoringCase(trace().names[overhead.name], "loading")) loading.insert(overhead.correlation);
    if (containsIgnoringCase(trace().names[overhead.name], "compil")) compiling_.insert(overhead.correlation);
  }
  const auto mode = platform_->variables.find("CUDA_MODULE_LOADING");
  if (mode != platform_->variables.end() && equalIgnoringCase(mode->second, "eager")) return;

  for (const Stamp& first : firstLaunches()) {
    const Row call = first.exists() ? trace().issuingCall[first.row] : kNoRow;
    if (call == kNoRow) continue;
    const Row earliest = std::max(trace().callLanes.holding(call).first + 3, call) - 3;
    const bool lookedUp = std::ranges::any_of(std::views::iota(earliest, call),
                                              [&](Row row) { return kindOf(row) == CallKind::LookUpKernel; });
    if (lookedUp) loads_[first.row] = Confidence::Inferred;
    if (loading.contains(trace().calls.info[call].correlation)) loads_[first.row] = Confidence::Observed;
  }
}

std::optional<Confidence> Model::loadedItsKernel(Row operation) const {
  const auto found = loads_.find(operation);
  return found == loads_.end() ? std::nullopt : std::optional(found->second);
}

Stamp Model::drainedAt(Nanos instant) const {
  const std::size_t count = issues_.countBefore(instant);
  return count == 0 ? Stamp() : Stamp{trace().operations.end[drains_[count - 1]], drains_[count - 1]};
}

// What follows a graph in its stream waits for all of its nodes, whichever streams those ran on.
Nanos Model::endOfLaunch(std::size_t position) const {
  const auto& all = issues_.entries;
  const Row call = trace().issuingCall[all[position].row];
  Nanos end = trace().operations.end[all[position].row];
  for (std::size_t i = position + 1;
       call != kNoRow && i < all.size() && trace().issuingCall[all[i].row] == call; ++i) {
    end = std::max(end, trace().operations.end[all[i].row]);
  }
  return end;
}

void Model::forEachSituation(const std::function<void(const Situation&)>& visit) const {
  struct StreamState {
    Stamp last;
    Stamp event;
    bool waited = false;
    Nanos called = Nanos::min();
  };
  std::vector<StreamState> streams(trace().streams.size());
  std::map<std::uint32_t, Stamp> devices;
  LegacyOrder legacy;
  auto wait = eventWaits_.entries.begin();
  Nanos unplacedWait = Nanos::min();
  Nanos launchEnd{};
  Situation s{.issued = part_->window.start};
  for (std::size_t i = 0; i < issues_.entries.size(); ++i) {
    const auto [called, row] = issues_.entries[i];
    for (; wait != eventWaits_.entries.end() && wait->time < called; ++wait) {
      if (!wait->stream) unplacedWait = wait->time;
      if (!wait->stream) continue;
      streams[number(*wait->stream)].event.keepLater(wait->until);
      streams[number(*wait->stream)].waited = true;
    }
    const Row call = trace().issuingCall[row];
    const Interval time = trace().operations.time(row);
    if (call == kNoRow || call != s.call) launchEnd = endOfLaunch(i);
    const Stamp end{launchEnd, row};
    const Stream& stream = trace().streamOf(row);
    StreamState& own = streams[number(trace().operations.info[row].stream)];
    Stamp& device = devices[stream.device];
    s = {.row = row,
         .time = time,
         .call = call,
         .called = called,
         .issued = call == kNoRow ? time.start : std::min(trace().calls.end[call], time.start),
         .previousIssue = s.call == kNoRow ? part_->window.start : trace().calls.end[s.call],
         .stream = own.last,
         .event = own.event,
         .defaultStream = legacy.add(stream, end),
         .device = device,
         .followsWait = own.waited || unplacedWait > own.called,
         .inGraph = call != kNoRow && kindOf(call) == CallKind::LaunchGraph,
         .loaded = loadedItsKernel(row),
         .history = &histories_.at(poolOf(row))};
    visit(s);
    own = {.last = own.last, .called = called};
    own.last.keepLater(end);
    device.keepLater(end);
  }
}

}  // namespace overlapse::explain
