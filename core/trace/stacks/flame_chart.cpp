#include "core/trace/stacks/flame_chart.h"

#include <fmt/core.h>

#include "core/trace/names/call_kinds.h"
#include "core/trace/stacks/callees.h"
#include "core/trace/stacks/repeated_calls.h"
#include "core/trace/trace.h"

namespace overlapse {
namespace {

/// A sample that began before a call, and ends sooner after it than this, says nothing of the time after it.
constexpr Nanos kLongestUnseen = std::chrono::microseconds(1600);

class ChartBuilder {
public:
  explicit ChartBuilder(const Trace& trace) : trace_(&trace), shown_(trace.stacks.size()) {
    constexpr std::uint8_t kDeepest = 64;
    std::vector<std::uint8_t> depths(shown_.size());
    for (std::uint32_t i = 1; i < shown_.size(); ++i) {
      const StackId outer = shownOf(trace.stacks.callerOf(StackId{i}));
      shown_[i] =
          depths[number(outer)] < kDeepest && isWorthShowing(trace.stacks, StackId{i}) ? StackId{i} : outer;
      depths[i] = static_cast<std::uint8_t>(depths[number(outer)] + 1);
    }
  }

  void addThread(ThreadId thread) {
    thread_ = thread;
    const Lane all = trace_->samplesIn(thread, {Nanos{}, Nanos::max()});
    const std::span<const Lane> lanes = trace_->callLanes.ofTrack(number(thread));
    const auto waitsOnly = [](const HostSample& sample) {
      return sample.state >= ThreadState::WaitingForGil;
    };
    if (lanes.empty() &&
        std::ranges::all_of(std::span(trace_->samples.info).subspan(all.first, all.last - all.first),
                            waitsOnly)) {
      return;
    }
    allSamples_ = samples_ = all;
    entered_ = {};
    coreWaits_ = trace_->coreWaitsIn(thread, {Nanos{}, Nanos::max()});
    const Lane calls = lanes.empty() ? Lane{} : lanes.front();
    const std::map<Row, StackId> repeats = repeatedCallsIn(*trace_, calls);
    Nanos done{};
    StackId before = StackId::None;
    for (Row row = calls.first; row < calls.last; ++row) {
      const StackId stack = trace_->calls.info[row].stack;
      if (stack == StackId::None) continue;
      if (const auto repeat = repeats.find(row); repeat != repeats.end()) {
        before = repeat->second;
        enterFrames(done, shownOf(before));
      }
      addGap({done, trace_->calls.start[row]}, before, stack);
      enter(trace_->calls.start[row], stack);
      done = trace_->calls.end[row];
      before = stack;
    }
    addGap({done, Nanos::max()}, before, StackId::None);
    enter(Nanos::max(), StackId::None);
  }

  FlameChart chart() && {
    chart_.frameLanes = arrangeInLanes(chart_.frames, &FrameSpan::thread, trace_->threads.size());
    chart_.siteLanes = arrangeInLanes(chart_.sites, &FrameSpan::thread, trace_->threads.size());
    return std::move(chart_);
  }

private:
  [[nodiscard]] StackId shownOf(StackId stack) const { return shown_[number(stack)]; }
  [[nodiscard]] const FrameNames& namesOf(StackId stack) const {
    return trace_->frameNames[trace_->stacks.topOf(stack)];
  }

  /// The frames that two calls have in common, also where one function makes them from two lines.
  [[nodiscard]] StackId between(StackId before, StackId after) const {
    const Stacks& stacks = trace_->stacks;
    const StackId common = stacks.commonCallerOf(before, after);
    if (common == before || common == after) return common;
    before = stacks.calleeTowards(common, before);
    return stacks.isOneCall(before, stacks.calleeTowards(common, after)) ? before : common;
  }

  /// Older tracers could read a generator just as it left its caller, and then lost all frames above it.
  [[nodiscard]] bool isTorn(Row sample) const {
    if (sample == allSamples_.first || sample + 1 == allSamples_.last) return false;
    const Stacks& stacks = trace_->stacks;
    const auto rootOf = [&](Row row) {
      return stacks.calleeTowards(StackId::None, trace_->samples.info[row].stack);
    };
    const std::array roots{rootOf(sample - 1), rootOf(sample), rootOf(sample + 1)};
    return std::ranges::count(roots, StackId::None) == 0 && stacks[roots[1]].kind == FrameKind::Python &&
           stacks[roots[1]].owner != Owner::User && stacks.isOneCall(roots[0], roots[2]) &&
           !stacks.isOneCall(roots[0], roots[1]);
  }

  /// Of the time within a gap, which follows a call from `before`.
  [[nodiscard]] bool tellsOf(Row sample, Interval gap, StackId before) const {
    const StackId stack = trace_->samples.info[sample].stack;
    const bool isStale = trace_->samples.start[sample] < gap.start && stack != before &&
                         trace_->samples.time(sample).clippedTo(gap).length() < kLongestUnseen;
    return stack != StackId::None && !isStale && !isTorn(sample);
  }

  /// In the time after a sample or a call, and before the next. Other profilers give an operator its own
  /// times.
  [[nodiscard]] StackId unseenBetween(StackId latest, StackId next, bool afterSample) const {
    const bool hasEnded = afterSample && trace_->stacks[latest].kind == FrameKind::Operator;
    return between(hasEnded ? trace_->stacks.callerOf(latest) : latest, next);
  }

  void addGap(Interval gap, StackId before, StackId after) {
    const Spans<HostSample>& samples = trace_->samples;
    while (samples_.first < samples_.last && samples.end[samples_.first] <= gap.start) ++samples_.first;
    StackId latest = before;
    Nanos done = gap.start;
    for (Row row = samples_.first; row < samples_.last && samples.start[row] < gap.end; ++row) {
      if (!tellsOf(row, gap, before)) continue;
      const Interval time = samples.time(row).clippedTo(gap);
      const HostSample& sample = samples.info[row];
      // What it was first seen in after a call, it has most likely been in since.
      const bool soonAfter =
          done == gap.start && before != StackId::None && time.start - done < kLongestUnseen;
      if (done < time.start && !soonAfter) enter(done, unseenBetween(latest, sample.stack, done > gap.start));
      latest = sample.stack;
      enter(soonAfter ? done : time.start, sample.stack, sample.state,
            libraryCallIn(trace_->stacks, trace_->sites, sample.stack));
      done = time.end;
    }
    if (done == gap.end) return;
    // Python's frames would have been sampled. These are those of the thread that waits for this one.
    const StackId unseen = unseenBetween(latest, after, done > gap.start);
    const bool isGone = samples.size() > 0 && gap.end - done > 2 * kLongestUnseen &&
                        shownOf(unseen) != StackId::None &&
                        trace_->stacks[shownOf(unseen)].kind != FrameKind::Native;
    enter(done, isGone ? StackId::None : unseen);
  }

  void enter(Nanos now, StackId stack, ThreadState state = ThreadState::Running,
             StackId library = StackId::None) {
    enterFrames(now, library == StackId::None ? shownOf(stack) : library);
    const Spans<HostSample>& waits = trace_->coreWaits;
    for (; coreWaits_.first < coreWaits_.last && waits.start[coreWaits_.first] < now; ++coreWaits_.first) {
      const Row wait = coreWaits_.first;
      enterSite(std::max(waits.start[wait], entered_.time), entered_.stack, waits.info[wait].state);
      if (waits.end[wait] > now) break;
      if (waits.end[wait] < now) {
        enterSite(std::max(waits.end[wait], entered_.time), entered_.stack, entered_.state);
      }
    }
    entered_ = {now, stack, state};
    const bool hasNoCore = coreWaits_.first < coreWaits_.last && waits.start[coreWaits_.first] <= now;
    enterSite(now, stack, hasNoCore ? waits.info[coreWaits_.first].state : state);
  }

  void enterSite(Nanos now, StackId stack, ThreadState state) {
    const Site& site = trace_->sites.of(stack);
    const StackId top = site.line == StackId::None ? site.operatorFrame : site.line;
    Spans<FrameSpan>& sites = chart_.sites;
    if (siteIsOpen_ && top != StackId::None && sites.info.back().name == namesOf(top).site &&
        sites.info.back().state == state) {
      return;
    }
    if (siteIsOpen_) sites.end.back() = now;
    siteIsOpen_ = top != StackId::None;
    if (siteIsOpen_) sites.add({now, now}, {thread_, top, namesOf(top).site, state});
  }

  void enterFrames(Nanos now, StackId top) {
    if (std::exchange(top_, top) == top) return;
    path_.clear();
    for (; top != StackId::None; top = shownOf(trace_->stacks.callerOf(top))) path_.push_back(top);
    Spans<FrameSpan>& frames = chart_.frames;
    std::size_t kept = 0;
    for (; kept < open_.size() && !path_.empty() &&
           trace_->stacks.isOneCall(frames.info[open_[kept]].stack, path_.back());
         ++kept) {
      path_.pop_back();
    }
    for (; open_.size() > kept; open_.pop_back()) frames.end[open_.back()] = now;
    for (; !path_.empty(); path_.pop_back()) {
      open_.push_back(frames.size());
      frames.add({now, now}, {thread_, path_.back(), namesOf(path_.back()).function});
    }
  }

  const Trace* trace_;
  /// By stack, the innermost of its frames that is shown.
  std::vector<StackId> shown_;
  FlameChart chart_;
  // Of the thread that is being added.
  ThreadId thread_{};
  Lane allSamples_;
  /// These two are those that are still to come.
  Lane samples_;
  Lane coreWaits_;
  struct {
    Nanos time{};
    StackId stack = StackId::None;
    ThreadState state = ThreadState::Running;
  } entered_;
  StackId top_ = StackId::None;
  std::vector<StackId> path_;
  std::vector<Row> open_;
  bool siteIsOpen_ = false;
};

}  // namespace

Table<FrameId, FrameNames> nameFrames(Records& records) {
  const Stacks& stacks = records.stacks;
  // Those that libraryCallIn() can give for a sample. Calls have many more, which would pass for CUDA's
  // names.
  std::vector<bool> isSampled(stacks.frames().size());
  std::vector<bool> isVisited(stacks.size());
  for (const HostSample& sample : records.samples.info) {
    for (StackId stack = sample.stack; stack != StackId::None && !isVisited[number(stack)];
         stack = stacks.callerOf(stack)) {
      isVisited[number(stack)] = true;
      isSampled[number(stacks.topOf(stack))] =
          !stacks[stack].function.empty() && !isApiCall(stacks[stack].function);
    }
  }
  Table<FrameId, FrameNames> names;
  for (const Frame& frame : stacks.frames()) {
    const FrameId id = names.add({});
    if (frame.kind == FrameKind::Native && frame.owner == Owner::Platform && !isSampled[number(id)]) continue;
    FrameNames& own = names[id];
    own.site = own.function = records.names.intern(functionLabel(frame));
    if (frame.line != 0 && frame.owner != Owner::Platform) {
      own.site = records.names.intern(fmt::format("{}:{}", functionLabel(frame), frame.line));
    }
  }
  return names;
}

FlameChart flameChartOf(const Trace& trace) {
  if (trace.stacks.empty()) return {};
  ChartBuilder builder(trace);
  for (std::uint32_t i = 0; i < trace.threads.size(); ++i) builder.addThread(ThreadId{i});
  return std::move(builder).chart();
}

std::vector<Row> operationsIssuedIn(const Trace& trace, Interval time, const FrameSpan& span) {
  std::vector<Row> operations;
  for (Row row = 0; row < trace.operations.size(); ++row) {
    const Row call = trace.issuingCall[row];
    if (call == kNoRow || !time.contains(trace.calls.start[call])) continue;
    // The calls of the autograd thread have the frames of the thread that waits for them.
    const HostSpan& own = trace.calls.info[call];
    const StackId caller = trace.stacks.callerOf(span.stack);
    if (own.thread == span.thread ||
        (caller != StackId::None && trace.stacks.commonCallerOf(own.stack, caller) == caller &&
         trace.threads[own.thread].process == trace.threads[span.thread].process)) {
      operations.push_back(row);
    }
  }
  return operations;
}

}  // namespace overlapse
