#include "core/trace/stacks/repeated_calls.h"

#include "core/trace/trace.h"

namespace overlapse {
namespace {

/// The calls in a row that are in one module or operator, under one caller.
struct RunOfCalls {
  StackId frame = StackId::None;
  /// Its position among the calls with stacks.
  std::size_t first = 0;
  bool changesLine = false;
  bool callsModules = false;
};

/// Its modules and its operator, the outermost first.
void findRepeatable(const Trace& trace, StackId stack, std::vector<StackId>& frames) {
  frames.clear();
  const Site& site = trace.sites.of(stack);
  if (site.operatorFrame > site.module) frames.push_back(site.operatorFrame);
  for (StackId module = site.module; module != StackId::None;
       module = trace.sites.of(trace.stacks.callerOf(module)).module) {
    frames.push_back(module);
  }
  std::ranges::reverse(frames);
}

void addRepeats(const Trace& trace, const RunOfCalls& run, std::span<const Row> calls,
                std::map<Row, StackId>& repeats) {
  // One line that calls modules again and again is the loop itself.
  if (run.callsModules && !run.changesLine) return;
  const auto stackOf = [&](Row call) { return trace.calls.info[call].stack; };
  const StackId first = stackOf(calls.front());
  const StackId last = stackOf(calls.back());
  if (first == last && std::ranges::count(calls, first, stackOf) != std::ssize(calls)) return;
  for (std::size_t i = 1; i < calls.size(); ++i) {
    // Outer runs end later, and so have the last word.
    if (stackOf(calls[i - 1]) == last && stackOf(calls[i]) == first) {
      repeats[calls[i]] = trace.stacks.callerOf(run.frame);
    }
  }
}

}  // namespace

std::map<Row, StackId> repeatedCallsIn(const Trace& trace, Lane lane) {
  const Stacks& stacks = trace.stacks;
  std::map<Row, StackId> repeats;
  std::vector<Row> calls;
  std::vector<RunOfCalls> open;
  const auto closeFrom = [&](std::size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      addRepeats(trace, open.back(), std::span(calls).subspan(open.back().first), repeats);
    }
  };
  std::vector<StackId> frames;
  for (Row row = lane.first; row < lane.last; ++row) {
    const StackId stack = trace.calls.info[row].stack;
    // Another profiler's stacks end with an operator or a function, and come with the times of those.
    if (stack == StackId::None || stacks[stack].kind != FrameKind::Native) continue;
    findRepeatable(trace, stack, frames);
    std::size_t same = 0;
    while (same < std::min(open.size(), frames.size()) && stacks.isOneCall(open[same].frame, frames[same])) {
      ++same;
    }
    closeFrom(same);
    for (std::size_t depth = 0; depth < frames.size(); ++depth) {
      if (depth == open.size()) open.push_back({frames[depth], calls.size()});
      RunOfCalls& run = open[depth];
      run.changesLine = run.changesLine || stacks[run.frame].line != stacks[frames[depth]].line;
      run.callsModules = run.callsModules || frames[depth] < trace.sites.of(stack).module;
    }
    calls.push_back(row);
  }
  closeFrom(0);
  return repeats;
}

}  // namespace overlapse
