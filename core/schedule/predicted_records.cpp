#include "core/schedule/predicted_records.h"

namespace overlapse::schedule {

Records tablesOf(const Trace& trace) {
  return {trace.names, trace.shapes, trace.streams, trace.threads, trace.processes, trace.stacks};
}

void addPredicted(const Edited& edited, const Simulated& simulated, Nanos shift, Records& records) {
  const Graph& graph = edited.graph();
  const Trace& trace = graph.trace();
  // It only marks where a slice ends.
  const Row next = graph.context->part().next;
  std::vector<Row> lastCall(trace.threads.size(), kNoRow);
  for (NodeIndex node = 1; node < graph.size(); ++node) {
    const Recorded& own = graph[node];
    Interval time{simulated.times[node].start - shift, simulated.times[node].end - shift};
    if (own.kind == NodeKind::Operation) {
      const bool earlier = !graph.window.first && trace.issuedAt(own.row) < graph.window.issued.start;
      if (earlier || !graph.context->judges(own.row) || own.row == next) continue;
      // Its work begins with the delay before it starts.
      time.start = std::min(time.end, time.start + std::max(Nanos{}, own.span.start - own.time.start));
      records.operations.add(time, trace.operations.info[own.row]);
    } else if (own.onHost() && (next == kNoRow || own.row != trace.issuingCall[next])) {
      const HostSpan& call = trace.calls.info[own.row];
      Row& row = lastCall[number(call.thread)];
      if (own.kind == NodeKind::RestOfCall) {
        records.calls.end[row] = time.end;
        continue;
      }
      // A call begins before it waits.
      const Edge& first = edited.network().edgesOf(node).front();
      time.start = std::min(time.start, first.readyAfter(simulated.times[first.from]) - shift);
      if (row != kNoRow) time.start = std::clamp(records.calls.end[row], time.start, time.end);
      row = records.calls.size();
      records.calls.add(time, call);
    }
  }
}

}  // namespace overlapse::schedule
