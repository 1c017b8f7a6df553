#include <algorithm>

#include <fmt/core.h>
#include <pthread.h>

#include "core/base/system.h"
#include "kernels/tracer/stacks/stack_changes_linux.h"
#include "kernels/tracer/stacks/stack_probe.h"
#include "kernels/tracer/stacks/task_files_linux.h"
#include "kernels/tracer/stacks/tick_timer_linux.h"

// A thread that waits has its registers in /proc. One that runs is stopped by a TickTimer. Where either
// cannot be had, what has changed on its stack tells which calls it has been in.
namespace overlapse::tracer {
namespace {

/// Empty where native stacks can be read.
std::string_view whyNotSampled() {
#ifdef __x86_64__
  static const bool canRead = [] {
    std::array<char, 1> byte{};
    return copyIfReadable(reinterpret_cast<Address>(byte.data()), byte);
  }();
  return canRead ? "" : "this system does not let a process read itself with process_vm_readv";
#else
  return "Overlapse can do that only on x86-64";
#endif
}

/// The threads share what it has read of the unwind tables. Only the sampler's thread asks. A thread_local
/// would wait for the loader's lock, which a library's constructor can hold while it forks or exits.
std::shared_ptr<StackWalker> sharedWalker() {
  static auto* const latest = new std::weak_ptr<StackWalker>;
  std::shared_ptr<StackWalker> walker = latest->lock();
  if (walker == nullptr) *latest = walker = std::make_shared<StackWalker>();
  return walker;
}

AddressRange stackOfThisThread() {
  pthread_attr_t attributes{};
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* start = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<Address>(start), reinterpret_cast<Address>(start) + size};
}

std::optional<Nanos> cpuTimeOf(std::uint32_t thread) {
  timespec time{};
  if (clock_gettime(clockOfThread(thread, CpuClock::All), &time) != 0) return std::nullopt;
  return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

}  // namespace

struct StackProbe::State {
  std::uint32_t thread = threadId();
  AddressRange stack = stackOfThisThread();
  /// gVisor has no such file, and counts CPU time in steps of 10 ms.
  bool tellsOfWaits = !beginningOfTaskFile(thread, "syscall").empty();
  std::optional<TickTimer> timer;
  StackChanges changes{stack, reinterpret_cast<Address>(__builtin_frame_address(0))};
  std::optional<Nanos> cpuTime;
  /// Libraries block all signals for moments, as to start a thread, which is not worth a note.
  int looksWithoutTimer = 0;
  std::string_view whyNoTimer;
  std::shared_ptr<StackWalker> shared;

  StackWalker& walker() {
    if (shared == nullptr) shared = sharedWalker();
    return *shared;
  }
};

StackProbe::StackProbe() : state_(std::make_unique<State>()) {
  if (whyNotSampled().empty()) state_->timer.emplace(state_->stack);
}

StackProbe::~StackProbe() = default;

StackProbe::Progress StackProbe::progress() {
  const std::optional<Nanos> before = std::exchange(state_->cpuTime, cpuTimeOf(state_->thread));
  if (!state_->cpuTime) return Progress::Ended;
  return state_->cpuTime == before && state_->tellsOfWaits ? Progress::None : Progress::Some;
}

std::optional<StackProbe::Glimpse> StackProbe::glimpse(bool runs, AddressRange stop) {
  constexpr int kLooksWorthANote = 5;
  if (!state_->timer) return std::nullopt;
  const std::optional<TickTimer::Tick> tick = state_->timer->take();
  const std::string_view whyNot = state_->timer->keepRunning();
  if (whyNot.empty()) {
    state_->changes.forget();
    state_->looksWithoutTimer = 0;
  }
  if (tick) return Glimpse{tick->time, state_->walker().fromRegisters(tick->registers, tick->stack, stop)};
  if (whyNot.empty() || !runs) return std::nullopt;
  if (++state_->looksWithoutTimer == kLooksWorthANote) state_->whyNoTimer = whyNot;
  const auto time = std::chrono::steady_clock::now();
  const bool canCompare = state_->changes.hasLooked();
  std::optional<std::vector<Address>> stack = state_->changes.look(state_->walker(), stop);
  if (!canCompare) return std::nullopt;
  return Glimpse{time, std::move(stack).value_or(std::vector<Address>())};
}

std::optional<std::vector<Address>> StackProbe::stackOfWait(AddressRange stop) {
  if (!state_->timer) return std::nullopt;
  if (!state_->tellsOfWaits) {
    std::optional<std::vector<Address>> stack = state_->changes.look(state_->walker(), stop);
    return stack && ThreadProbe(state_->thread).look({}) == ThreadState::Running ? std::nullopt : stack;
  }
  state_->changes.forget();
  const std::optional<Nanos> before = cpuTimeOf(state_->thread);
  const std::optional<KernelEntry> entry = kernelEntryOf(state_->thread);
  if (!entry) return std::nullopt;
  Registers registers;
  registers[kStackPointer] = entry->stackPointer;
  registers[kProgramCounter] = entry->programCounter;
  std::vector<Address> stack = state_->walker().fromRegisters(registers, {}, stop);
  // If it has woken meanwhile, its stack has changed under the walk.
  return cpuTimeOf(state_->thread) == before ? std::optional(std::move(stack)) : std::nullopt;
}

void StackProbe::rest() {
  if (state_->timer) state_->timer->stop();
  state_->changes.forget();
  state_->looksWithoutTimer = 0;
}

std::string StackProbe::note() const {
  if (!state_->timer) return fmt::format("Native code was not sampled: {}.", whyNotSampled());
  if (state_->whyNoTimer.empty()) return {};
  return fmt::format(
      "Native code was sampled only by the calls on its stack, since {}. A loop that calls no function gets "
      "no "
      "line.",
      state_->whyNoTimer);
}

}  // namespace overlapse::tracer
