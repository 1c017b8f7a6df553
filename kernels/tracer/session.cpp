#include "kernels/tracer/session.h"

#include <condition_variable>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "core/base/system.h"
#include "core/storage/ovl/record_writer.h"
#include "core/storage/ovl/spool_protocol.h"
#include "kernels/tracer/buffer_pool.h"
#include "kernels/tracer/cupti_control.h"
#include "kernels/tracer/exit.h"
#include "kernels/tracer/translator.h"

namespace overlapse::tracer {
namespace {

using Clock = std::chrono::steady_clock;

/// A killed program loses between one and two of these.
constexpr std::chrono::milliseconds kFlushPeriod(400);
constexpr std::size_t kMostBuffers = 256;
/// A program can make a new name or size for every step, for days.
constexpr std::size_t kMostNamesAndShapes = 50'000;

fs::path fileOfThisProcess(std::string_view ending) {
  return fs::path(variable(kSpoolVariable)) /
         fmt::format("{}-{}{}", processId(), Clock::now().time_since_epoch().count(), ending);
}

/// Standard error still works on a full disk, and the file where the program has redirected that.
void reportError(const char* text) noexcept {
  try {
    fmt::print(stderr, "{}{}\n", kTracerPrefix, text);
    if (!variable(kSpoolVariable).empty()) std::ofstream(fileOfThisProcess(kErrorEnding)) << text;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nobody left to tell.
  }
}

struct Window {
  Clock::time_point from = Clock::time_point::min();
  Clock::time_point to = Clock::time_point::max();

  [[nodiscard]] bool contains(Clock::time_point now) const { return from <= now && now < to; }
};

Window windowToRecord() {
  const std::string window = variable(kWindowVariable);
  const auto instants = split(window, ',');
  if (instants.size() != 2) return {};
  const auto instant = [](std::string_view text) {
    return Clock::time_point(Nanos(std::stoll(std::string(text))));
  };
  return {instant(instants[0]), instant(instants[1])};
}

/// Locks: CUPTI may hold its own while it calls back, and we then take `mutex_` or the pool's. So we hold
/// neither while asking CUPTI to flush.
class Session {
public:
  Session()
      : file_(fileOfThisProcess(kSpoolEnding),
              fmt::format("the records to {}", fs::path(variable(kSpoolVariable)).parent_path().string())) {
    file_.flush();
    pool_.stockUp();
  }

  void begin() {
    const Window window = windowToRecord();
    const bool recording = window.contains(Clock::now());
    if (recording) setRecording(true);
    flusher_ = std::jthread([this, window, recording](const std::stop_token& stop) {
      guarded([&] { translator_.nameThread(threadId(), "Overlapse tracer"); });
      try {
        keepFlushing(window, recording, stop);
      } catch (const std::exception& error) {
        reportError(error.what());
      }
    });
  }

  std::uint8_t* takeBuffer() noexcept {
    try {
      return pool_.take();
    } catch (const std::exception&) {
      return nullptr;
    }
  }

  void consume(std::uint8_t* buffer, std::size_t usedBytes) noexcept {
    if (buffer == nullptr) return;
    guarded([&] {
      for (CUpti_Activity* record = nullptr;
           cupti().activityGetNextRecord(buffer, usedBytes, &record) == CUPTI_SUCCESS;) {
        translator_.add(*record);
      }
      writeBatch();
      pool_.stockUp();
    });
    pool_.giveBack(buffer, usedBytes);
  }

  void finish() noexcept {
    if (processId() != process_) return;  // A forked child inherits the exit handler, but not the thread.
    flusher_ = {};
    cupti().activityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    guarded([&] {
      writeBatch();
      if (pool_.outstanding() > 0) {
        throw RunError("Another profiler in the program took CUPTI over. Run without it.");
      }
      blocks_.write(ovl::Tag::End, 0, {});
      file_.flush();
      closed_ = true;
    });
  }

private:
  static void keepFlushing(const Window& window, bool recording, const std::stop_token& stop) {
    ignoreSignalsOnThisThread();
    std::mutex idle;
    std::unique_lock lock(idle);
    std::condition_variable_any wake;
    while (true) {
      const auto now = Clock::now();
      if (std::exchange(recording, window.contains(now)) != window.contains(now)) setRecording(recording);
      auto next = now + kFlushPeriod;
      if (now < window.to) next = std::min(next, recording ? window.to : window.from);
      if (wake.wait_until(lock, stop, next, [&] { return stop.stop_requested(); })) return;
      cupti().activityFlushAll(0);
    }
  }

  /// The traced program must carry on whatever happens to us.
  template <typename Work>
  void guarded(const Work& work) noexcept {
    if (processId() != process_) return;  // A forked child must not write into its parent's spool.
    const std::scoped_lock lock(mutex_);
    try {
      if (!closed_) work();
    } catch (const std::exception& error) {
      closed_ = true;
      reportError(error.what());
    }
  }

  void writeBatch() {
    std::size_t dropped = 0;
    cupti().activityGetNumDroppedRecords(nullptr, 0, &dropped);
    translator_.addDropped(dropped);
    writer_.write(translator_.batch());
    translator_.clearBatch();
    if (translator_.batch().names.size() + translator_.batch().shapes.size() > kMostNamesAndShapes) {
      translator_.restartTables();
      writer_.restartTables();
    }
    file_.flush();
  }

  std::uint32_t process_ = processId();
  BufferPool pool_{kMostBuffers};
  std::mutex mutex_;
  OutputFile file_;
  ovl::BlockWriter blocks_{file_};
  ovl::RecordWriter writer_{blocks_};
  Translator translator_{process_};
  bool closed_ = false;
  std::jthread flusher_;
};

/// Never destroyed: CUPTI can call back while the process runs its static destructors.
Session& session() {
  static auto* const instance = new Session;
  return *instance;
}

void start() {
  if (variable(kSpoolVariable).empty()) {
    throw RunError(fmt::format("{} is not set. Start the program through overlapse.", kSpoolVariable));
  }
  cupti();
  session();
  claimCupti(
      [](std::uint8_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
        *buffer = session().takeBuffer();
        *bytes = *buffer == nullptr ? 0 : BufferPool::kBufferBytes;
        *mostRecords = 0;
      },
      [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used) {
        session().consume(buffer, used);
      });
  runBeforeExit(finishOnce);
  session().begin();
}

}  // namespace

void finishOnce() noexcept {
  static std::once_flag once;
  if (startOnce()) std::call_once(once, [] { session().finish(); });
}

bool startOnce() noexcept {
  static const bool started = [] {
    try {
      start();
      return true;
    } catch (const std::exception& error) {
      reportError(error.what());
      return false;
    }
  }();
  return started;
}

}  // namespace overlapse::tracer
