#include "kernels/tracer/stacks/tick_timer_linux.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <ucontext.h>
#include <unistd.h>

#include "core/base/system.h"
#include "kernels/tracer/stacks/task_files_linux.h"

namespace overlapse::tracer {

/// Its arrays are not filled in, so that they take no memory until they are used.
struct TickTimer::Mailbox {  // NOLINT(cppcoreguidelines-pro-type-member-init)
  /// While it is, only the reader touches the next four members.
  std::atomic<bool> isFull = false;
  std::chrono::steady_clock::time_point time;
  std::array<Address, kRegisterCount> registers;
  std::size_t wordCount = 0;
  std::array<Address, 8192> words;

  Address stackEnd = 0;
  /// A coroutine's stack can lack the room that a signal takes. The program's own handlers may come to use
  /// this one too, so it is large.
  std::array<char, std::size_t{1} << 20U> signalStack;
};

namespace {

/// Few programs use it, and unlike SIGPROF it does no harm without a handler, as after an exec.
constexpr int kTickSignal = SIGURG;
constexpr std::string_view kSignalIsTaken = "the program has its own use for SIGURG";
constexpr Address kRedZone = 128;

/// The handler finds its mailbox here, since the first use of a library's thread_local can allocate.
struct Addressee {
  std::atomic<std::uint32_t> thread = 0;
  std::atomic<TickTimer::Mailbox*> mailbox = nullptr;
};

std::span<Addressee> addressees() {
  static constinit std::array<Addressee, 512> all;
  return all;
}

void post([[maybe_unused]] const ucontext_t& context, TickTimer::Mailbox& mailbox, long thread) {
#ifdef __x86_64__
  constexpr std::array<int, kRegisterCount> kInDwarfsOrder{
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  std::ranges::transform(kInDwarfsOrder, mailbox.registers.begin(),
                         [&](int index) { return static_cast<Address>(context.uc_mcontext.gregs[index]); });
#endif
  // A function that is about to return has what it saved in the red zone, below the stack pointer.
  const Address start = mailbox.registers[kStackPointer] - kRedZone;
  const iovec here{mailbox.words.data(), std::min(sizeof mailbox.words, mailbox.stackEnd - start)};
  const iovec there{reinterpret_cast<void*>(start), here.iov_len};  // NOLINT(performance-no-int-to-ptr)
  // It stops where a coroutine's stack ends, and unlike memcpy no sanitizer takes it for a fault.
  const long bytes = syscall(SYS_process_vm_readv, thread, &here, 1L, &there, 1L, 0L);
  mailbox.wordCount = static_cast<std::size_t>(std::max(bytes, 0L)) / sizeof(Address);
  mailbox.time = std::chrono::steady_clock::now();
  mailbox.isFull = true;
}

void onTick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const int error = errno;
  const long thread = syscall(SYS_gettid);
  for (const Addressee& addressee : addressees()) {
    if (std::cmp_not_equal(addressee.thread.load(), thread)) continue;
    TickTimer::Mailbox* mailbox = addressee.mailbox;
    if (mailbox != nullptr && !mailbox->isFull) post(*static_cast<ucontext_t*>(context), *mailbox, thread);
    break;
  }
  errno = error;
}

struct sigaction actionOnTicks() {
  struct sigaction action{};
  sigaction(kTickSignal, nullptr, &action);
  return action;
}

void handleTicksIfNobodyDoes() {
  if (actionOnTicks().sa_handler != SIG_DFL) return;
  struct sigaction action{};
  action.sa_sigaction = onTick;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // A handler of the program's might leave this one with a longjmp, or overrun a small stack on top of it.
  sigfillset(&action.sa_mask);
  sigaction(kTickSignal, &action, nullptr);
}

/// A clock whose timers never go off while their thread is on its way into a wait.
std::optional<CpuClock> findSafeClock() {
  utsname system{};
  uname(&system);
  const std::string_view release = std::data(system.release);
  // gVisor sends the signal from another thread, whenever that gets to it.
  if (release.find("gvisor") != std::string_view::npos ||
      beginningOfTaskFile(threadId(), "syscall").empty()) {
    return std::nullopt;
  }
  // From 5.10 on, timers go off on the way back from the kernel (CONFIG_POSIX_CPU_TIMERS_TASK_WORK).
  const std::vector<std::string_view> numbers = split(release, '.');
  if (numbers.size() > 1 && std::pair(numberAtStart(numbers[0]), numberAtStart(numbers[1])) >=
                                std::pair<std::uint64_t, std::uint64_t>(5, 10)) {
    return CpuClock::All;
  }
  // Before, they do within the tick. The time in user mode moves only at a tick that finds the thread there,
  // except on cores that run without ticks.
  std::string tickless;
  std::ifstream("/sys/devices/system/cpu/nohz_full") >> tickless;
  return tickless.empty() || tickless == "(null)" ? std::optional(CpuClock::InUserMode) : std::nullopt;
}

/// Lives as long as its thread, which may outlast a recording.
class Letterbox {
public:
  Letterbox() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
    stack = {.ss_sp = mailbox_->signalStack.data(), .ss_size = mailbox_->signalStack.size()};
    sigaltstack(&stack, nullptr);
  }
  Letterbox(const Letterbox&) = delete;
  Letterbox& operator=(const Letterbox&) = delete;

  ~Letterbox() {
    if (addressee_ != nullptr) {
      addressee_->mailbox = nullptr;
      addressee_->thread = 0;
    }
    if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && stack.ss_sp == mailbox_->signalStack.data()) {
      stack.ss_flags = SS_DISABLE;
      sigaltstack(&stack, nullptr);
    }
  }

  /// A thread_local would be gone for calls from the handlers that exit() runs.
  static Letterbox* ofThisThread() {
    static const std::optional<pthread_key_t> key = [] {
      pthread_key_t made{};
      const auto end = [](void* own) { delete static_cast<Letterbox*>(own); };
      return pthread_key_create(&made, end) == 0 ? std::optional(made) : std::nullopt;
    }();
    if (!key) return nullptr;
    if (pthread_getspecific(*key) == nullptr) pthread_setspecific(*key, new Letterbox);
    return static_cast<Letterbox*>(pthread_getspecific(*key));
  }

  /// Null if too many threads have one.
  std::shared_ptr<TickTimer::Mailbox> open(Address stackEnd) {
    for (Addressee& addressee : addressees()) {
      std::uint32_t nobody = 0;
      if (addressee_ == nullptr && addressee.thread.compare_exchange_strong(nobody, threadId())) {
        addressee_ = &addressee;
      }
    }
    if (addressee_ == nullptr) return nullptr;
    mailbox_->stackEnd = stackEnd;
    // A fork changes it.
    addressee_->thread = threadId();
    addressee_->mailbox = mailbox_.get();
    return mailbox_;
  }

private:
  std::shared_ptr<TickTimer::Mailbox> mailbox_{new TickTimer::Mailbox};
  Addressee* addressee_ = nullptr;
};

}  // namespace

TickTimer::TickTimer(AddressRange stack) : thread_(threadId()) {
  static const std::optional<CpuClock> clock = findSafeClock();
  whyNoTimer_ = "on this system a timer's signal could interrupt the program's system calls";
  if (!clock) return;
  handleTicksIfNobodyDoes();
  whyNoTimer_ = kSignalIsTaken;
  if (actionOnTicks().sa_sigaction != onTick) return;
  whyNoTimer_ = "the system has no more timers for its threads";
  Letterbox* letterbox = Letterbox::ofThisThread();
  if (letterbox != nullptr) mailbox_ = letterbox->open(stack.end);
  if (mailbox_ == nullptr) return;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kTickSignal;
  event._sigev_un._tid = static_cast<pid_t>(thread_);
  if (timer_t timer{}; timer_create(clockOfThread(thread_, *clock), &event, &timer) == 0) timer_ = timer;
}

TickTimer::~TickTimer() {
  if (timer_) timer_delete(*timer_);
}

void TickTimer::switchTo(bool runs) {
  if (std::exchange(runs_, runs) == runs) return;
  // No kernel ticks faster.
  const timespec period{0, runs ? 1'000'000 : 0};
  const itimerspec setting{period, period};
  // What is there is from before a pause.
  if (runs) mailbox_->isFull = false;
  timer_settime(*timer_, 0, &setting, nullptr);
}

std::string_view TickTimer::keepRunning() {
  if (!timer_) return whyNoTimer_;
  std::string_view whyNot;
  if (actionOnTicks().sa_sigaction != onTick) {
    whyNot = kSignalIsTaken;
  } else if (blocksSignal(thread_, kTickSignal)) {
    // The signal would stay until the thread lets it in, which ppoll and its like do as they begin to wait.
    whyNot = "the program blocks SIGURG";
  }
  switchTo(whyNot.empty());
  return whyNot;
}

void TickTimer::stop() {
  switchTo(false);
}

std::optional<TickTimer::Tick> TickTimer::take() {
  if (!runs_ || !mailbox_->isFull) return std::nullopt;
  const auto copied = std::span(mailbox_->words).first(mailbox_->wordCount);
  words_.assign(copied.begin(), copied.end());
  Tick tick{.time = mailbox_->time, .stack = {mailbox_->registers[kStackPointer] - kRedZone, words_}};
  std::ranges::copy(mailbox_->registers, tick.registers.begin());
  mailbox_->isFull = false;
  return tick;
}

}  // namespace overlapse::tracer
