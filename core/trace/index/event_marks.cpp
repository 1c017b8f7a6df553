#include "core/trace/index/event_marks.h"

#include <algorithm>
#include <map>

#include "core/trace/index/call_index.h"
#include "core/trace/names/call_kinds.h"
#include "core/trace/trace.h"

namespace overlapse {
namespace {

/// When the operations that `stream` was given before `instant` had all ended.
Nanos drainedAt(const Trace& trace, StreamId stream, Nanos instant) {
  Nanos drained = instant;
  for (const Lane& lane : trace.operationLanes.ofTrack(number(stream))) {
    Row low = lane.first;
    for (Row high = lane.last; low < high;) {
      const Row middle = low + ((high - low) / 2);
      if (trace.issuedAt(middle) < instant) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low > lane.first) drained = std::max(drained, trace.operations.end[low - 1]);
  }
  return drained;
}

/// When the nodes of graphs had ended, in the launches that record events or wait for them.
class NodeEnds {
public:
  NodeEnds(const Trace& trace, std::span<const EventMark> marks) : trace_(&trace) {
    std::map<NameId, CallKind> kinds;
    for (const EventMark& mark : marks) {
      const NameId name = trace.calls.info[mark.call].name;
      if (!kinds.contains(name)) kinds[name] = callKindOf(trace.names[name]);
      if (trace.syncs[mark.sync].graphNode || kinds[name] == CallKind::LaunchGraph) launches_[mark.call];
    }
    for (Row row = 0; row < trace.operations.size() && !launches_.empty(); ++row) {
      const auto launch = launches_.find(trace.issuingCall[row]);
      const auto& node = trace.shapeOf(row).graphNode;
      if (launch != launches_.end() && node) launch->second[*node] = trace.operations.end[row];
    }
  }

  /// Nothing tells when a graph recorded an event, unless it was traced by nodes.
  [[nodiscard]] bool canPlace(const EventMark& mark) const {
    const auto launch = launches_.find(mark.call);
    const Sync& sync = trace_->syncs[mark.sync];
    return launch == launches_.end() || !isSignal(sync.kind) || (sync.graphNode && !launch->second.empty());
  }

  /// Of those before the mark's own.
  [[nodiscard]] Nanos before(const EventMark& mark) const {
    const GraphNodes::Node* node = trace_->nodes.of(trace_->syncs[mark.sync]);
    if (node == nullptr) return {};
    const Ends& ends = launches_.at(mark.call);
    Nanos last{};
    for (const std::uint64_t other : node->after) {
      if (const auto end = ends.find(other); end != ends.end()) last = std::max(last, end->second);
    }
    return last;
  }

private:
  using Ends = std::map<std::uint64_t, Nanos>;

  const Trace* trace_;
  /// By call.
  std::map<Row, Ends> launches_;
};

/// A context waits in each of its streams that has work, and records where the last of that ends.
void addMarksOfContext(const Trace& trace, EventMark mark, std::vector<EventMark>& marks) {
  const bool waits = waitsOnGpu(trace.syncs[mark.sync].kind);
  const Nanos called = trace.calls.start[mark.call];
  for (const StreamId stream : streamsOfContext(trace, mark.stream)) {
    if (trace.operationLanes.ofTrack(number(stream)).empty()) continue;
    if (waits) marks.push_back({.stream = stream, .sync = mark.sync, .call = mark.call});
    if (drainedAt(trace, stream, called) > drainedAt(trace, mark.stream, called)) mark.stream = stream;
  }
  if (!waits) marks.push_back(mark);
}

/// Each is reached when the operations ahead of it have ended.
std::vector<EventMark> marksInIssueOrder(const Trace& trace, CallIndex& calls) {
  std::vector<EventMark> marks;
  for (Row row = 0; row < trace.syncs.size(); ++row) {
    const Sync& sync = trace.syncs[row];
    const bool isMark = isSignal(sync.kind) || waitsOnGpu(sync.kind) || sync.kind == SyncKind::HostFunction;
    const Row call = isMark && sync.stream ? calls.find(sync.process, sync.correlation) : kNoRow;
    if (call == kNoRow) continue;
    const EventMark mark{.stream = *sync.stream, .sync = row, .call = call};
    if (sync.kind == SyncKind::ContextRecord || sync.kind == SyncKind::ContextWait) {
      addMarksOfContext(trace, mark, marks);
    } else {
      marks.push_back(mark);
    }
  }
  std::ranges::stable_sort(marks, {}, [&](const EventMark& mark) { return trace.calls.start[mark.call]; });
  const NodeEnds nodes(trace, marks);
  std::erase_if(marks, [&](const EventMark& mark) { return !nodes.canPlace(mark); });
  for (EventMark& mark : marks) {
    mark.reached = std::max(drainedAt(trace, mark.stream, trace.calls.start[mark.call]), nodes.before(mark));
  }
  return marks;
}

/// By process and recording.
using MarkSources = std::map<std::pair<std::uint32_t, std::uint64_t>, EventMark::Source>;

Spans<EventMark> placedInOrder(const Trace& trace, std::span<const EventMark> marks, MarkSources& sources) {
  Spans<EventMark> placed;
  std::vector<Nanos> lastMark(trace.streams.size());
  for (EventMark mark : marks) {
    const Sync& sync = trace.syncs[mark.sync];
    Nanos& last = lastMark[number(mark.stream)];
    Nanos time = mark.reached = std::max(last, mark.reached);
    if (sync.recording && isSignal(sync.kind)) {
      sources[{sync.process, *sync.recording}] = {mark.stream, time};
    } else if (const auto source =
                   sync.recording ? sources.find({sync.process, *sync.recording}) : sources.end();
               source != sources.end()) {
      mark.source = source->second;
      time = std::max(time, source->second.time);
    }
    // The nodes of a graph need not come one after the other.
    if (!sync.graphNode) last = time;
    placed.add({time, time}, mark);
  }
  return placed;
}

}  // namespace

Spans<EventMark> placeEventMarks(const Trace& trace, CallIndex& calls) {
  const std::vector<EventMark> marks = marksInIssueOrder(trace, calls);
  MarkSources sources;
  // A wait for a value can be issued before its write, whose place only a first pass tells.
  if (std::ranges::count(trace.syncs, SyncKind::ValueWait, &Sync::kind) > 0) {
    placedInOrder(trace, marks, sources);
  }
  return placedInOrder(trace, marks, sources);
}

}  // namespace overlapse
