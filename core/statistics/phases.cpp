#include "core/statistics/phases.h"

#include <algorithm>

#include "core/trace/names/call_kinds.h"

namespace overlapse {
namespace {

/// When the program first came to a line that launches in the steady steps. It can compile there for long
/// before it launches.
Nanos firstVisitOf(const Part& part, const Steps& steps) {
  const Trace& trace = *part.trace;
  Nanos first = steps.all.front().start;
  const auto siteOf = [&](StackId stack) { return number(trace.sites.of(stack).key); };
  const auto isOwnKernel = [&](Row row) {
    return trace.shapeOf(row).kind != OperationKind::Copy && trace.streamOf(row).process == steps.process;
  };
  const auto siteOfLaunch = [&](Row row) {
    return trace.issuingCall[row] == kNoRow ? 0 : siteOf(trace.calls.info[trace.issuingCall[row]].stack);
  };
  const auto from = [&](Nanos instant) {
    return std::ranges::lower_bound(part.operations, instant, {},
                                    [&](Row row) { return trace.operations.start[row]; });
  };
  std::vector<bool> launches(trace.stacks.size());
  // Its longest kernel also shows a loop whose lines differ from those of its warm-up, or are not known.
  std::pair<Nanos, std::optional<ShapeId>> longest;
  const Interval median = steps.all[steps.medianStep()];
  for (const Row row : std::span(from(median.start), from(median.end))) {
    if (!isOwnKernel(row)) continue;
    launches[siteOfLaunch(row)] = true;
    longest = std::max(longest, {trace.operations.time(row).length(), trace.operations.info[row].shape});
  }
  launches[0] = false;

  const auto known = std::find_if(part.operations.begin(), from(first), [&](Row row) {
    return isOwnKernel(row) &&
           (launches[siteOfLaunch(row)] || trace.operations.info[row].shape == longest.second);
  });
  if (known != part.operations.end()) first = std::min(first, trace.issuedAt(*known));
  for (Row row = 0; row < trace.samples.size(); ++row) {
    const HostSample& sample = trace.samples.info[row];
    if (launches[siteOf(sample.stack)] && trace.threads[sample.thread].process == steps.process) {
      first = std::min(first, trace.samples.start[row]);
    }
  }
  return first;
}

/// Kernels that fill in weights are start-up. They are work if they take as long as a tenth of the steps.
Nanos endOfStartUp(const Part& part, const Steps& steps, Nanos firstVisit) {
  const Trace& trace = *part.trace;

  Nanos firstKernel = firstVisit;
  Nanos computing{};
  for (const Row row : part.operations) {
    const Interval time = trace.operations.time(row);
    if (time.start >= firstVisit) break;
    if (trace.shapeOf(row).kind != OperationKind::Kernel) continue;
    firstKernel = std::min(firstKernel, time.start);
    computing += time.length();
  }
  return computing > steps.lengthOf(steps.steadyTime()) / 10 ? firstKernel : firstVisit;
}

}  // namespace

bool setsUpBefore(const Trace& trace, Nanos instant) {
  std::vector<bool> setsUp;
  for (const std::string& name : trace.names) {
    using enum CallKind;
    const CallKind kind = callKindOf(name);
    // cudaFree(nullptr) is a common way to start CUDA.
    setsUp.push_back(kind == StartUp || kind == LoadModule || kind == Allocate || kind == Release);
  }
  for (const Lane& lane : trace.callLanes.lanes) {
    for (Row row = lane.first; row < lane.last && trace.calls.start[row] < instant; ++row) {
      if (setsUp[number(trace.calls.info[row].name)]) return true;
    }
  }
  return false;
}

Phases phasesOf(const Part& part, std::span<const Steps> loops, const Steps& steps) {
  const Interval steady = steps.steadyTime().clippedTo(part.window);
  const Interval before{part.window.start, steady.start};
  Phases phases{.loopsBetween = steady.length() - steps.lengthOf(steady),
                .after = part.window.end - steady.end};
  Nanos firstVisit = before.end;
  for (const Steps& loop : loops) {
    firstVisit = std::clamp(firstVisitOf(part, loop), before.start, firstVisit);
    phases.loopsBefore += loop.lengthOf(loop.steadyTime().clippedTo(before));
  }
  if (part.processes.empty() && setsUpBefore(*part.trace, loops.front().all.front().start)) {
    phases.startUp = std::max(before.start, endOfStartUp(part, loops.front(), firstVisit)) - before.start;
    phases.firstTime = std::max(Nanos{}, before.end - firstVisit - phases.loopsBefore);
  } else {
    // The program may have been at it for hours, so only a step's own evidence counts.
    phases.firstTime = steps.lengthOf(Interval{steps.all.front().start, before.end}.clippedTo(before));
  }
  phases.otherWork = before.length() - phases.startUp - phases.firstTime - phases.loopsBefore;
  return phases;
}

}  // namespace overlapse
