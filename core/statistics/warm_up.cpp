#include "core/statistics/warm_up.h"

#include "core/trace/names/call_kinds.h"

namespace overlapse {
namespace {

std::vector<Nanos> firstUsesOf(const Trace& trace, std::uint32_t process) {
  // By name, and then by site.
  std::vector<Nanos> firsts(trace.names.size() + trace.stacks.size(), Nanos::max());
  const auto note = [&](std::size_t use, Row row) {
    firsts[use] = std::min(firsts[use], trace.operations.start[row]);
  };
  for (const Lane& lane : trace.operationLanes.lanes) {
    if (trace.streams[StreamId{lane.track}].process != process) continue;
    for (Row row = lane.first; row < lane.last; ++row) {
      note(number(trace.shapeOf(row).name), row);
      if (trace.stacks.empty() || trace.issuingCall[row] == kNoRow) continue;
      note(trace.names.size() + number(trace.sites.of(trace.calls.info[trace.issuingCall[row]].stack).key),
           row);
    }
  }
  std::erase(firsts, Nanos::max());
  return firsts;
}

// It ends with the last of the first few steps that has such work, or with those that follow that at once.
// Work that keeps coming back is part of every step, and only its very first time is warm-up.
std::size_t warmUpFor(std::span<const Interval> steps, std::span<const Nanos> times) {
  // With accumulated gradients, the optimizer first runs after several steps.
  const std::size_t usual = std::clamp<std::size_t>(steps.size() / 10, 3, 16);
  const auto hasIt = [&](Interval step) {
    const auto first = std::ranges::lower_bound(times, step.start);
    return first != times.end() && *first < step.end;
  };
  std::size_t warmUp = 0;
  for (std::size_t i = 0; i < steps.size() / 2 && (i < usual || i == warmUp); ++i) {
    if (hasIt(steps[i])) warmUp = i + 1;
  }
  if (warmUp == 0) return 0;
  const auto later = steps.subspan(warmUp);
  const auto again = std::ranges::count_if(later, hasIt);
  if (again < 2 || 10 * again < std::ssize(later)) return warmUp;
  return hasIt(steps.front()) ? 1 : 0;
}

}  // namespace

FirstTimeWork firstTimeWorkOf(const Trace& trace, std::uint32_t process, bool fromItsStart) {
  FirstTimeWork work;
  if (fromItsStart) work.firstUses = firstUsesOf(trace, process);
  std::vector<std::vector<Nanos>*> listOf;
  for (const std::string& name : trace.names) {
    const CallKind kind = callKindOf(name);
    const bool loads =
        kind == CallKind::LoadModule || kind == CallKind::LoadLibrary || kind == CallKind::InstantiateGraph;
    listOf.push_back(loads ? &work.loads : nullptr);
    if (kind == CallKind::Allocate) listOf.back() = &work.allocations;
  }
  for (Row row = 0; row < trace.calls.size(); ++row) {
    const HostSpan& call = trace.calls.info[row];
    if (auto* list = listOf[number(call.name)];
        list != nullptr && trace.threads[call.thread].process == process) {
      list->push_back(trace.calls.start[row]);
    }
  }
  for (auto* list : {&work.firstUses, &work.loads, &work.allocations}) std::ranges::sort(*list);
  return work;
}

std::size_t warmUpOf(std::span<const Interval> steps, const FirstTimeWork& work) {
  return std::max(
      {warmUpFor(steps, work.firstUses), warmUpFor(steps, work.loads), warmUpFor(steps, work.allocations)});
}

}  // namespace overlapse
