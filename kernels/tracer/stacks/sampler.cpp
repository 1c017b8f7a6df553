#include "kernels/tracer/stacks/sampler.h"

#include <algorithm>
#include <ranges>

namespace overlapse::tracer {
namespace {

/// Longer ones are noted in pieces, or a killed program would lose them.
constexpr Nanos kLongestSample = std::chrono::milliseconds(400);

}  // namespace

void Sampler::look(Nanos now) {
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
  rest(now);
  watched_.swap(living);
  for (const auto& [thread, watched] : threads) lookAt(thread, *watched, holder, now);
}

void Sampler::rest(Nanos now) {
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

void Sampler::lookAt(const PythonThread& thread, Watched& watched, std::optional<std::uint32_t> holder,
                     Nanos now) {
  const std::optional<ThreadState> told = watched.probe.look(python_->runtime());
  // A thread that runs can leave a frame while it is being read. It then stays where it was last seen.
  const std::optional<StackId> stack = stackOf(thread, watched);
  if (!stack) return;
  Seen next{{now, now}, watched.seen.thread, *stack, told.value_or(ThreadState::Waiting)};
  if (thread.holdsGil && python_->isCollecting(memory_)) next.state = ThreadState::Collecting;
  if (next.state == ThreadState::WaitingForGil && !thread.holdsGil) next.gilHolder = holder;

  Seen& seen = watched.seen;
  const bool goesOn =
      std::tie(next.stack, next.state, next.gilHolder) == std::tie(seen.stack, seen.state, seen.gilHolder);
  if (goesOn && watched.gilElsewhere && holder != watched.gilElsewhere->first) watched.gilElsewhere.reset();
  if (!goesOn || now - seen.time.start >= kLongestSample) {
    if (goesOn) watched.gilElsewhere.reset();
    close(watched, now);
    seen = next;
  }
  if (!told && holder && !thread.holdsGil && !watched.gilElsewhere) watched.gilElsewhere = {*holder, now};
}

// A thread that waited for as long as another had the GIL, and then went on, waited for the GIL.
void Sampler::close(Watched& watched, Nanos now) {
  const auto elsewhere = std::exchange(watched.gilElsewhere, std::nullopt);
  Seen seen = watched.seen;
  if (seen.stack == StackId::None) return;
  const std::scoped_lock lock(mutex_);
  seen.time.end = elsewhere ? elsewhere->second : now;
  if (seen.time.length() > Nanos{}) ended_.push_back(seen);
  if (elsewhere) {
    ended_.push_back(
        {{seen.time.end, now}, seen.thread, seen.stack, ThreadState::WaitingForGil, elsewhere->first});
  }
}

std::vector<Sampler::Seen> Sampler::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(ended_, {});
}

}  // namespace overlapse::tracer
