#include "kernels/tracer/stacks/native_sampler.h"

#include <algorithm>

#include "core/base/system.h"

namespace overlapse::tracer {

void NativeSampler::addThisThread() {
  std::map<std::uint32_t, Followed> own;
  own.try_emplace(threadId(), threadId());
  const std::scoped_lock lock(mutex_);
  added_.merge(own);
}

std::string NativeSampler::note() const {
  const std::scoped_lock lock(mutex_);
  return note_;
}

void NativeSampler::begin(Nanos now, Sightings& sightings) {
  began_ = std::chrono::steady_clock::now();
  {
    const std::scoped_lock lock(mutex_);
    threads_.merge(added_);
  }
  for (auto next = threads_.begin(); next != threads_.end();) {
    auto& [id, thread] = *next;
    const StackProbe::Progress progress = thread.stack.progress();
    if (progress == StackProbe::Progress::Ended) {
      endWait(thread, now, sightings);
      next = threads_.erase(next);
      continue;
    }
    thread.isInPython = false;
    thread.hasRun = progress == StackProbe::Progress::Some;
    if (thread.hasRun) thread.knowsWait = false;
    const auto sum = thread.hasRun ? timeWithoutCore(id) : thread.account.sum;
    if (const auto found = sum ? coreWaits_.look(thread.account, *sum, now) : std::nullopt) {
      sightings.coreWaits.push_back({found->time, id, found->isThrottled});
    }
    ++next;
  }
}

std::optional<StackId> NativeSampler::stackOfWait(Followed& thread, StackId caller, AddressRange stop) {
  const auto stack = thread.knowsWait ? std::nullopt : thread.stack.stackOfWait(stop);
  if (!stack) return std::nullopt;
  thread.knowsWait = true;
  return table_->pushSampled(caller, *stack);
}

std::optional<StackId> NativeSampler::lookBelow(std::uint32_t thread, StackId python, bool runs,
                                                AddressRange interpreter) {
  const auto found = threads_.find(thread);
  if (found == threads_.end()) return std::nullopt;
  Followed& own = found->second;
  own.isInPython = true;
  const auto noFork = calls_->holdForksBack();
  const auto glimpse = own.hasRun ? own.stack.glimpse(runs, interpreter) : std::nullopt;
  if (!runs) return stackOfWait(own, python, interpreter);
  return glimpse ? std::optional(table_->pushSampled(python, glimpse->stack)) : std::nullopt;
}

void NativeSampler::pass(std::uint32_t thread) {
  const auto found = threads_.find(thread);
  if (found == threads_.end()) return;
  found->second.isInPython = true;
  found->second.knowsWait = false;
  found->second.stack.rest();
}

void NativeSampler::end(Nanos now, Sightings& sightings) {
  for (auto& [id, thread] : threads_) {
    if (thread.isInPython) {
      thread.doneUntil.reset();
    } else {
      lookAt(id, thread, now, sightings);
    }
    if (std::string note = hasPython_ ? "" : thread.stack.note(); !note.empty()) {
      const std::scoped_lock lock(mutex_);
      note_ = std::move(note);
    }
  }
}

void NativeSampler::lookAt(std::uint32_t id, Followed& thread, Nanos now, Sightings& sightings) {
  if (!thread.doneUntil) thread.doneUntil = now;
  // On a busy machine looks can be far apart, and the thread may have done anything between them.
  constexpr Nanos kLongestUnconfirmed = std::chrono::milliseconds(2);
  const Nanos latestEnd = std::min(now, *thread.doneUntil + kLongestUnconfirmed);
  if (thread.wait && *thread.doneUntil - thread.wait->time.start >= kLongestSample) {
    const Seen same = *thread.wait;
    endWait(thread, *thread.doneUntil, sightings);
    thread.wait.emplace(same).time.start = *thread.doneUntil;
  }
  if (thread.knowsWait) {
    thread.doneUntil = now;
    return;
  }
  const ThreadState state = thread.state.look({}).value_or(ThreadState::Waiting);
  const bool runs = state == ThreadState::Running;
  const auto noFork = calls_->holdForksBack();
  if (const auto glimpse = thread.hasRun ? thread.stack.glimpse(runs, {}) : std::nullopt) {
    const Nanos seen = std::max(*thread.doneUntil + Nanos(1), now + (glimpse->time - began_));
    endWait(thread, std::min(latestEnd, seen - ((seen - *thread.doneUntil + Nanos(1)) / 2)), sightings);
    sightings.samples.push_back({.time = {*thread.doneUntil, seen},
                                 .thread = id,
                                 .stack = table_->pushSampled(StackId::None, glimpse->stack),
                                 .isSeenAtEnd = true});
    thread.doneUntil = seen;
    now = std::max(now, seen);
  }
  if (runs) {
    endWait(thread, latestEnd, sightings);
    return;
  }
  thread.knowsWait = hasPython_;
  if (const auto stack = stackOfWait(thread, StackId::None, {});
      stack &&
      (!thread.wait || thread.wait->stack != *stack || thread.wait->state != state || latestEnd < now)) {
    endWait(thread, latestEnd, sightings);
    thread.wait = {{now, now}, id, *stack, state};
  }
  thread.doneUntil = now;
}

void NativeSampler::endWait(Followed& thread, Nanos time, Sightings& sightings) {
  std::optional<Seen> wait = std::exchange(thread.wait, std::nullopt);
  if (!wait) return;
  thread.doneUntil = wait->time.end = std::max(time, wait->time.start);
  if (wait->time.length() > Nanos{}) sightings.samples.push_back(*wait);
}

void NativeSampler::rest(Nanos now, Sightings& sightings) {
  for (auto& [id, thread] : threads_) {
    endWait(thread, now, sightings);
    pass(id);
    thread.doneUntil.reset();
    thread.account = {};
  }
}

}  // namespace overlapse::tracer
