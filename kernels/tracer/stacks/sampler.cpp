#include "kernels/tracer/stacks/sampler.h"

#include <algorithm>
#include <ranges>

namespace overlapse::tracer {

void Sampler::look(Nanos now) {
  native_.begin(now, fresh_);
  if (python_ != nullptr) lookAtPython(now);
  native_.end(now, fresh_);
  handOver();
}

void Sampler::rest(Nanos now) {
  closeAll(now);
  native_.rest(now, fresh_);
  handOver();
}

void Sampler::handOver() {
  const std::scoped_lock lock(mutex_);
  std::ranges::copy(fresh_.samples, std::back_inserter(ended_.samples));
  std::ranges::copy(fresh_.coreWaits, std::back_inserter(ended_.coreWaits));
  fresh_ = {};
}

void Sampler::lookAtPython(Nanos now) {
  memory_.forget();
  decltype(watched_) living;
  std::vector<std::pair<PythonThread, Watched*>> threads;
  std::optional<std::uint32_t> holder;
  for (const PythonThread& thread : python_->threads(memory_)) {
    const std::pair key(thread.state, thread.ident);
    auto own = living.insert(watched_.extract(key)).position;
    if (own == living.end()) {
      const auto id = threadIdOfPython(thread.ident);
      if (!id) continue;
      own = living.try_emplace(key, *id).first;
    }
    if (thread.holdsGil) holder = own->second.seen.thread;
    threads.emplace_back(thread, &own->second);
  }
  closeAll(now);
  watched_.swap(living);
  for (const auto& [thread, watched] : threads) lookAt(thread, *watched, holder, now);
}

void Sampler::closeAll(Nanos now) {
  for (auto& [key, watched] : watched_) close(watched, now);
  watched_.clear();
}

// Only the frames that are new since the last look are read in full.
std::optional<StackId> Sampler::stackOf(const PythonThread& thread, Watched& watched) {
  python_->readFrames(memory_, thread.state, frames_);
  if (watched.seen.stack == StackId::None) watched.frames.clear();
  // If a frame ends while it is read, those that called it are lost.
  if (!watched.frames.empty() && (frames_.empty() || frames_.back().code != watched.frames.back().code)) {
    memory_.forget();
    python_->readFrames(memory_, thread.state, frames_);
  }
  // A generator has no caller once it has yielded, and hardly any thread begins in one.
  if (!frames_.empty() && python_->canYield(memory_, frames_.back())) return std::nullopt;
  const auto same = static_cast<std::size_t>(
      std::ranges::mismatch(frames_ | std::views::reverse, watched.frames | std::views::reverse).in1 -
      frames_.rbegin());
  if (same == frames_.size() && same == watched.frames.size()) return watched.seen.stack;
  const auto stack = table_->pushPython(*python_, memory_,
                                        table_->callerOf(watched.seen.stack, watched.frames.size() - same),
                                        std::span(frames_).first(frames_.size() - same));
  if (stack) watched.frames.swap(frames_);
  return stack;
}

// Native frames are seen at other instants than Python's, so they are joined only where the thread has stayed
// on one line for some looks. That also leaves a thread alone while it makes short calls.
std::optional<StackId> Sampler::lookBelow(Watched& watched, const Seen& next) {
  constexpr int kLooksOfLongCall = 2;
  watched.looksOnLine =
      next.stack == watched.seen.stack ? std::min(watched.looksOnLine + 1, kLooksOfLongCall) : 0;
  if (next.stack == StackId::None) return std::nullopt;
  if (watched.looksOnLine < kLooksOfLongCall || next.state == ThreadState::Collecting ||
      next.state == ThreadState::WaitingForGil) {
    native_.pass(next.thread);
    return std::nullopt;
  }
  return native_.lookBelow(next.thread, next.stack, next.state == ThreadState::Running, python_->binary());
}

void Sampler::lookAt(const PythonThread& thread, Watched& watched, std::optional<std::uint32_t> holder,
                     Nanos now) {
  const std::optional<ThreadState> told = watched.probe.look(python_->runtime());
  // A thread that runs can leave a frame while it is being read. It then stays where it was last seen.
  const std::optional<StackId> stack = stackOf(thread, watched);
  if (!stack) {
    watched.looksOnLine = 0;
    native_.pass(watched.seen.thread);
    return;
  }
  Seen next{{now, now}, watched.seen.thread, *stack, told.value_or(ThreadState::Waiting)};
  if (thread.holdsGil && python_->isCollecting(memory_)) next.state = ThreadState::Collecting;
  if (next.state == ThreadState::WaitingForGil && !thread.holdsGil) next.gilHolder = holder;

  const std::optional<StackId> whole = lookBelow(watched, next);
  Seen& seen = watched.seen;
  const bool goesOn =
      std::tie(next.stack, next.state, next.gilHolder) == std::tie(seen.stack, seen.state, seen.gilHolder);
  if (goesOn && watched.gilElsewhere && holder != watched.gilElsewhere->first) watched.gilElsewhere.reset();
  // The first native frames that are seen on a line stand for its time so far.
  const bool movesBelow = whole && watched.whole && whole != watched.whole;
  if (!goesOn || movesBelow || now - seen.time.start >= kLongestSample) {
    if (goesOn) watched.gilElsewhere.reset();
    close(watched, now);
    seen = next;
  }
  if (!goesOn || whole) watched.whole = whole;
  if (!told && holder && !thread.holdsGil && !watched.gilElsewhere) watched.gilElsewhere = {*holder, now};
}

// A thread that waited for as long as another had the GIL, and then went on, waited for the GIL.
void Sampler::close(Watched& watched, Nanos now) {
  const auto elsewhere = std::exchange(watched.gilElsewhere, std::nullopt);
  Seen seen = watched.seen;
  if (seen.stack == StackId::None) return;
  seen.stack = watched.whole.value_or(seen.stack);
  seen.time.end = elsewhere ? elsewhere->second : now;
  if (seen.time.length() > Nanos{}) fresh_.samples.push_back(seen);
  if (elsewhere) {
    fresh_.samples.push_back(
        {{seen.time.end, now}, seen.thread, seen.stack, ThreadState::WaitingForGil, elsewhere->first});
  }
}

Sightings Sampler::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(ended_, {});
}

}  // namespace overlapse::tracer
