#include "kernels/tracer/tracing.h"

#include <atomic>

#include <fmt/core.h>

#include "core/storage/ovl/spool_protocol.h"
#include "kernels/tracer/cupti_control.h"
#include "kernels/tracer/process_hooks.h"
#include "kernels/tracer/session.h"

// Nothing here is ever destroyed: CUPTI can call back while the process runs its static destructors.
namespace overlapse::tracer {
namespace {

/// A forked child gets a new one. It inherits CUPTI, the pool and the exit handler, but must not write its
/// parent's spool.
struct ProcessState {
  Nanos forkedAt{};
  std::once_flag start;
  std::once_flag startThread;
  std::once_flag finish;
  std::atomic<Session*> session = nullptr;
  std::atomic<bool> started = false;
};

ProcessState*& thisProcess() {
  static auto* state = new ProcessState;
  return state;
}

/// 384 and 128 MiB.
BufferPool& pool() {
  static auto* const instance = new BufferPool(192, 4096);
  return *instance;
}

void lendBuffer(std::uint8_t** start, std::size_t* bytes, std::size_t* mostRecords) {
  std::span<std::uint8_t> buffer;
  try {
    buffer = pool().take();
  } catch (
      const std::exception&) {  // NOLINT(bugprone-empty-catch): CUPTI counts the records that it then drops.
  }
  *start = buffer.data();
  *bytes = buffer.size();
  *mostRecords = 0;
}

void receiveBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* start, std::size_t bytes,
                   std::size_t usedBytes) {
  if (start == nullptr) return;
  if (Session* session = thisProcess()->session) session->consume({start, usedBytes});
  pool().giveBack({start, bytes}, usedBytes);
}

void forgetParent() {
  std::uint64_t now = 0;
  cupti().getTimestamp(&now);
  thisProcess() = new ProcessState{.forkedAt = Nanos(now)};
}

void start(ProcessState& process) {
  if (variable(kSpoolVariable).empty()) {
    throw RunError(fmt::format("{} is not set. Start the program through overlapse.", kSpoolVariable));
  }
  cupti();
  process.session = new Session(pool(), process.forkedAt);
  pool().stockUp();
  static bool claimed = false;
  if (!claimed) {
    claimCupti(lendBuffer, receiveBuffer);
    runBeforeExit(finishOnce);
    runInForkedChild(forgetParent);
    claimed = true;
  }
  setRecording(windowToRecord().contains(Window::Clock::now()));
  process.started = true;
}

template <typename Work>
void tryOnce(std::once_flag& once, const Work& work) noexcept {
  std::call_once(once, [&] {
    try {
      work();
    } catch (const std::exception& error) {
      reportError(error);
    }
  });
}

}  // namespace

bool startOnce() noexcept {
  ProcessState& process = *thisProcess();
  tryOnce(process.start, [&] { start(process); });
  return process.started;
}

bool startWithCuda() noexcept {
  if (!startOnce()) return false;
  ProcessState& process = *thisProcess();
  tryOnce(process.startThread, [&] {
    const Window window = windowToRecord();
    setRecording(window.contains(Window::Clock::now()));
    process.session.load()->keepFlushing(window);
  });
  return true;
}

void finishOnce() noexcept {
  ProcessState& process = *thisProcess();
  if (!process.started) return;
  tryOnce(process.startThread, [] {});
  tryOnce(process.finish, [&] { process.session.load()->finish(); });
}

}  // namespace overlapse::tracer
