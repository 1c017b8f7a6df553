#include "core/trace/stacks/sample_times.h"

#include "core/trace/trace.h"

namespace overlapse {
namespace {

void fitLane(Spans<HostSample>& samples, Lane rows, const SpanTimes& calls, Lane own) {
  Row call = own.first;
  for (Row row = rows.first; row < rows.last; ++row) {
    if (!std::exchange(samples.info[row].isSeenAtEnd, false)) continue;
    const Nanos seen = samples.end[row];
    while (call < own.last && calls.end[call] <= seen) ++call;
    if (call < own.last && calls.start[call] <= seen) {
      samples.start[row] = std::max(samples.start[row], calls.start[call]);
      continue;
    }
    if (call > own.first) samples.start[row] = std::max(samples.start[row], calls.end[call - 1]);
    // The next one gives up what it has before that call.
    const Row next = row + 1;
    if (call < own.last && next < rows.last && samples.info[next].isSeenAtEnd &&
        samples.start[next] == seen && calls.start[call] <= samples.end[next]) {
      samples.end[row] = calls.start[call];
    }
  }
}

/// A native thread that waits for a lock is mostly one of a pool that waits for work.
Nanos timeAccountedFor(const Trace& trace, Lane rows, Interval time) {
  Nanos sum{};
  for (Row row = rows.first; row < rows.last; ++row) {
    const HostSample& sample = trace.samples.info[row];
    const bool standsBy =
        sample.state == ThreadState::Waiting &&
        (sample.stack == StackId::None ||
         trace.stacks[trace.stacks.calleeTowards(StackId::None, sample.stack)].kind == FrameKind::Native);
    if (!standsBy) sum += trace.samples.time(row).clippedTo(time).length();
  }
  return sum;
}

}  // namespace

void fitSamplesBetweenCalls(Trace& trace) {
  if (std::ranges::none_of(trace.samples.info, &HostSample::isSeenAtEnd)) return;
  for (const Lane& lane : trace.sampleLanes.lanes) {
    const std::span<const Lane> calls = trace.callLanes.ofTrack(lane.track);
    fitLane(trace.samples, lane, trace.calls, calls.empty() ? Lane{} : calls.front());
  }
  trace.sampleLanes = arrangeInLanes(trace.samples, &HostSample::thread, trace.threads.size());
}

Lane samplesOfPause(const Trace& trace, ThreadId thread, std::optional<ThreadId> before, Interval time) {
  const Lane own = trace.samplesIn(thread, time);
  if (!before || before == thread) return own;
  const Lane other = trace.samplesIn(*before, time);
  return own.first == own.last ||
                 timeAccountedFor(trace, other, time) > 2 * timeAccountedFor(trace, own, time)
             ? other
             : own;
}

}  // namespace overlapse
