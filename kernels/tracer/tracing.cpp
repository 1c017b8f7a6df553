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

/// The window of the recording, on CUPTI's clock.
Interval recordedTime() {
  const Window window = windowToRecord();
  const Window::Clock::time_point now = Window::Clock::now();
  const Nanos cuptiNow = cuptiTime();
  return {window.from <= now ? Nanos{} : cuptiNow + (window.from - now),
          window.to == Window::Clock::time_point::max() ? Nanos::max() : cuptiNow + (window.to - now)};
}

/// A forked child gets a new one, since it must not write its parent's spool.
struct ProcessState {
  NvtxLog nvtx{recordedTime()};
  std::once_flag start;
  std::once_flag finish;
  std::atomic<Session*> session = nullptr;
  std::atomic<bool> tracesCuda = false;
};

/// Null until prepareOnce() has succeeded.
std::atomic<ProcessState*>& thisProcess() {
  static std::atomic<ProcessState*> state = nullptr;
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
  } catch (const std::exception&) {
    buffer = {};  // CUPTI counts the records that it then drops.
  }
  *start = buffer.data();
  *bytes = buffer.size();
  *mostRecords = 0;
}

void receiveBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* start, std::size_t bytes,
                   std::size_t usedBytes) {
  if (start == nullptr) return;
  if (Session* session = thisProcess().load()->session) session->consume({start, usedBytes});
  pool().giveBack({start, bytes}, usedBytes);
}

void renewProcess() {
  thisProcess() = new ProcessState;
}

void prepare() {
  if (variable(kSpoolVariable).empty()) {
    throw RunError(fmt::format("{} is not set. Start the program through overlapse.", kSpoolVariable));
  }
  renewProcess();
  runBeforeExit(finishOnce);
  runInForkedChild(renewProcess);
}

void start(ProcessState& process) {
  process.session = new Session(pool(), process.nvtx);
  pool().stockUp();
  claimCupti(lendBuffer, receiveBuffer);
  // Again, so that it runs before the handlers that CUDA has registered since.
  runBeforeExit(finishOnce);
  const Window window = windowToRecord();
  setRecording(window.contains(Window::Clock::now()));
  process.session.load()->keepFlushing(window);
  process.tracesCuda = true;
}

void finish(ProcessState& process) {
  if (process.tracesCuda) {
    process.session.load()->finish();
  } else if (process.session == nullptr && process.nvtx.hasRanges()) {
    Session(pool(), process.nvtx).finish();
  }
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

bool prepareOnce() noexcept {
  static std::once_flag once;
  tryOnce(once, prepare);
  return thisProcess() != nullptr;
}

bool startWithCuda() noexcept {
  if (!prepareOnce()) return false;
  ProcessState& process = *thisProcess();
  tryOnce(process.start, [&] { start(process); });
  return process.tracesCuda;
}

bool cudaHasStarted() noexcept {
  const ProcessState* process = thisProcess();
  return process != nullptr && process->tracesCuda;
}

void flushNow() noexcept {
  if (cudaHasStarted()) thisProcess().load()->session.load()->flush();
}

void finishOnce() noexcept {
  ProcessState* process = thisProcess();
  if (process == nullptr) return;
  tryOnce(process->start, [] {});
  tryOnce(process->finish, [&] { finish(*process); });
}

NvtxLog& nvtxLog() {
  return thisProcess().load()->nvtx;
}

}  // namespace overlapse::tracer
