// Keeps the host busy between calls to the stand-in for CUPTI: sampled-program MODE [LIBRARY]. It is always
// optimised. It prints "Error" if it notices the sampler.

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <alloca.h>
#include <dlfcn.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "core/base/system.h"
#include "tests/kernels/cupti_double.h"

namespace {

using namespace std::chrono_literals;

const char* library = nullptr;
std::atomic<int> signalsHandled = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::puts((std::string("Error: ") + what).c_str());
}

void countSignal(int /*signal*/) {
  ++signalsHandled;
}

std::chrono::nanoseconds cpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

template <typename Work>
void repeatFor(std::chrono::nanoseconds time, const Work& work) {
  for (const auto end = cpuTime() + time; cpuTime() < end;) work();
}

/// It neither calls nor stores.
[[gnu::noinline]] void spin(unsigned rounds) {
  for (unsigned i = 0; i < rounds; ++i) asm volatile("");
}

[[gnu::noinline]] void sortCells() {
  std::vector<unsigned> cells(50'000);
  std::ranges::generate(cells, [next = 1U]() mutable { return next = (next * 1'664'525U) + 1'013'904'223U; });
  std::ranges::sort(cells);
  asm volatile("" : : "r"(cells.data()) : "memory");
}

/// Its frame is aligned and of any size, so only the frame pointer leads out of it.
[[gnu::noinline]] void inOddFrame(std::size_t bytes, void (*work)()) {
  alignas(64) std::array<char, 64> aligned{};
  asm volatile("" : : "r"(alloca(bytes)), "r"(aligned.data()) : "memory");
  work();
  asm volatile("");
}

[[gnu::noinline]] void sleepInLargeFrame(std::size_t bytes) {
  asm volatile("" : : "r"(alloca(bytes)) : "memory");
  expect(usleep(20'000) == 0, "usleep was interrupted");
  asm volatile("");
}

void work() {
  for (int step = 0; step < 8; ++step) {
    launchLongKernel("step", 100);
    repeatFor(40ms, [] { inOddFrame(100, sortCells); });
    launchLongKernel("step", 100);
    spin(100'000'000);
    launchLongKernel("step", 100);
    sleepInLargeFrame(std::size_t{100} << static_cast<unsigned>(step));
  }
  launchLongKernel("step", 100);
}

/// As a kernel of a maths library, it is in no unwind table.
[[gnu::noinline]] void runWithoutTables() {
  launchKernel("before");
  // sub $0x100, %rsp; mov $0x20000000, %ecx; 1: dec %ecx; jnz 1b; add $0x100, %rsp; ret
  constexpr std::string_view kCode(
      "\x48\x81\xEC\0\1\0\0\xB9\0\0\0\x20\xFF\xC9\x75\xFC\x48\x81\xC4\0\1\0\0\xC3", 24);
  void* page = mmap(nullptr, kCode.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::ranges::copy(kCode, static_cast<char*>(page));
  mprotect(page, kCode.size(), PROT_READ | PROT_EXEC);
  reinterpret_cast<void (*)()>(page)();
  launchKernel("after");
  asm volatile("");
}

void workWithOwnHandler() {
  work();
  expect(signalsHandled == 0, "its own handler got a signal");
}

void workWithSignalsBlocked() {
  overlapse::ignoreSignalsOnThisThread();
  work();
  const sigset_t none{};
  const timespec time{0, 1000};
  expect(ppoll(nullptr, 0, &time, &none) == 0, "ppoll was interrupted");
}

/// Most of its CPU time is spent on the way into and out of waits, where a signal would do harm.
void waitOften() {
  launchKernel("waits");
  const int events = epoll_create1(0);
  sem_t never{};
  sem_init(&never, 0, 0);
  const timespec shortly{0, 1000};
  repeatFor(200ms, [&] {
    expect(nanosleep(&shortly, nullptr) == 0, "nanosleep was interrupted");
    expect(ppoll(nullptr, 0, &shortly, nullptr) == 0, "ppoll was interrupted");
    epoll_event event{};
    expect(epoll_wait(events, &event, 1, 0) == 0, "epoll_wait was interrupted");
    timespec until{};
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec = std::min(until.tv_nsec + 20'000, 999'999'999L);
    expect(sem_timedwait(&never, &until) != 0 && errno == ETIMEDOUT, "sem_timedwait was interrupted");
    spin(10'000);
  });
}

void transferWhole() {
  std::array<int, 2> ends{};
  expect(pipe(ends.data()) == 0, "no pipe");
  const std::jthread reader([&] {
    launchKernel("reads");
    std::vector<char> piece(4096);
    ssize_t size = 0;
    while ((size = read(ends[0], piece.data(), piece.size())) > 0) spin(100);
    expect(size == 0, "read was interrupted");
  });
  const std::vector<char> bytes(1U << 20U);
  repeatFor(100ms, [&] {
    expect(write(ends[1], bytes.data(), bytes.size()) == std::ssize(bytes), "write was cut short");
  });
  close(ends[1]);
}

void profileItself() {
  (void)std::signal(SIGPROF, countSignal);
  itimerval timer{{0, 1000}, {0, 1000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  repeatFor(100ms, sortCells);
  timer = {};
  setitimer(ITIMER_PROF, &timer, nullptr);
  expect(signalsHandled > 0, "its own SIGPROF did not come");
}

/// Below its 1 KiB, which no signal's frame fits into, lies a page that cannot be touched.
void runCoroutine() {
  constexpr std::size_t kPage = 4096;
  auto* pages = static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + kPage, kPage, PROT_READ | PROT_WRITE);
  ucontext_t caller{};
  ucontext_t coroutine{};
  getcontext(&coroutine);
  coroutine.uc_stack = {.ss_sp = pages + kPage, .ss_size = 1024};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, [] { spin(200'000'000); }, 0);
  swapcontext(&caller, &coroutine);
}

void allocateAndThrow() {
  launchKernel("throws");
  repeatFor(50ms, [] {
    try {
      throw std::runtime_error(std::string(5000, 'x'));
    } catch (const std::exception& error) {
      expect(*error.what() == 'x', "an exception was changed");
    }
  });
}

void loadAndUnload() {
  launchKernel("loads");
  repeatFor(100ms, [] { dlclose(dlopen(library, RTLD_NOW)); });
}

void forkAndExec() {
  for (int i = 0; i < 20; ++i) {
    if (fork() == 0) {
      spin(5'000'000);
      execl("/bin/true", "true", nullptr);
      _exit(1);
    }
    int status = 1;
    expect(wait(&status) > 0 && status == 0, "a child failed");
    sortCells();
  }
}

void useThreads() {
  for (int round = 0; round < 3; ++round) {
    const std::array<std::jthread, 2> threads{std::jthread(allocateAndThrow), std::jthread(loadAndUnload)};
  }
}

/// ThreadSanitizer does not see the loader's lock, so it cannot judge dlclose.
void throwOnThreads() {
  for (int round = 0; round < 3; ++round) {
    const std::array<std::jthread, 2> threads{std::jthread(allocateAndThrow), std::jthread(allocateAndThrow)};
  }
}

void doEverything() {
  waitOften();
  transferWhole();
  profileItself();
  runCoroutine();
  const std::jthread other(useThreads);
  forkAndExec();
}

void shareOneCore() {
  cpu_set_t one{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  sched_setaffinity(0, sizeof one, &one);
  std::vector<std::jthread> others(3);
  for (std::jthread& other : others) {
    other = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) spin(100'000);
    });
  }
  for (int step = 0; step < 20; ++step) {
    launchLongKernel("step", 100);
    repeatFor(8ms, sortCells);
  }
  launchLongKernel("step", 100);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): it plays what nvcc generates.
[[gnu::noinline]] void __device_stub_kernel(const char* name) {
  launchKernel(name);
  asm volatile("");
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
[[gnu::noinline]] void __device_stub_other(const char* name) {
  launchLongKernel(name, 1);
  asm volatile("");
}

[[gnu::noinline]] void endsWithLaunch() {
  spin(1);
  __device_stub_kernel("at the end");
}

[[gnu::noinline]] void endsWithThat() {
  spin(2);
  endsWithLaunch();
}

void makeTailCalls() {
  endsWithThat();
  void (*volatile step)() = [] { __device_stub_kernel("through a pointer"); };
  step();
  step = [] { __device_stub_other("alone"); };
  step();
  asm volatile("");
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> modes{{"work", work},
                                                {"no-tables", runWithoutTables},
                                                {"own-handler", workWithOwnHandler},
                                                {"blocked", workWithSignalsBlocked},
                                                {"everything", doEverything},
                                                {"threads", throwOnThreads},
                                                {"one-core", shareOneCore},
                                                {"tail-calls", makeTailCalls}};
  const auto mode = modes.find(argv[1]);
  if (mode == modes.end()) return 2;
  if (argc > 2) library = argv[2];
  if (mode->first == "own-handler") (void)std::signal(SIGURG, countSignal);
  overlapse::SharedLibrary(overlapse::variable("CUDA_INJECTION64_PATH")).find<int()>("InitializeInjection")();
  mode->second();
  return 0;
}
