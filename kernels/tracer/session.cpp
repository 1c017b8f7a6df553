#include "kernels/tracer/session.h"

#include <condition_variable>
#include <cstdlib>
#include <thread>

#include <fmt/core.h>
#include <unistd.h>

#include "core/formats/ovl/record_writer.h"
#include "core/launch/spool_protocol.h"
#include "kernels/tracer/buffer_pool.h"
#include "kernels/tracer/translator.h"

namespace overlapse::tracer {
namespace {

/// About how much of its end a killed program loses.
constexpr std::chrono::milliseconds kFlushPeriod(500);
constexpr std::size_t kMostBuffers = 256;

// KERNEL, unlike CONCURRENT_KERNEL, would serialise the very kernels whose overlap is in question.
constexpr std::array kKinds{
    CUPTI_ACTIVITY_KIND_CONTEXT,    CUPTI_ACTIVITY_KIND_STREAM,   CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,     CUPTI_ACTIVITY_KIND_MEMCPY2,  CUPTI_ACTIVITY_KIND_MEMSET,
    CUPTI_ACTIVITY_KIND_RUNTIME,    CUPTI_ACTIVITY_KIND_DRIVER,   CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
    CUPTI_ACTIVITY_KIND_CUDA_EVENT, CUPTI_ACTIVITY_KIND_OVERHEAD, CUPTI_ACTIVITY_KIND_MARKER,
    CUPTI_ACTIVITY_KIND_NAME,       CUPTI_ACTIVITY_KIND_MEMORY2};

void complain(const char* text) noexcept {
  static_cast<void>(
      std::fprintf(stderr, "%.*s%s\n", static_cast<int>(kTracerPrefix.size()), kTracerPrefix.data(), text));
}

void check(CUptiResult status, std::string_view call) {
  if (status == CUPTI_SUCCESS) return;
  const char* text = "an unknown error";
  cuptiGetResultString(status, &text);
  const bool taken = status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  throw RunError(fmt::format("{} failed with {}.{}", call, text,
                             taken ? " Another profiler holds CUPTI: run without it." : ""));
}

/// Locks: CUPTI may hold its own while it calls back, and we then take `mutex_` or the pool's. So we hold
/// neither while asking CUPTI to flush.
class Session {
public:
  explicit Session(const fs::path& folder)
      : file_(folder / fmt::format("{}-{}.spool", process_,
                                   std::chrono::steady_clock::now().time_since_epoch().count()),
              fmt::format("the records to {}", folder.parent_path().string())) {
    file_.flush();
    pool_.stockUp();
  }

  void startFlushing() {
    flusher_ = std::jthread([this](const std::stop_token& stop) {
      guarded([&] { translator_.nameThread(static_cast<std::uint32_t>(gettid()), "Overlapse tracer"); });
      std::mutex idle;
      std::unique_lock lock(idle);
      std::condition_variable_any wake;
      while (!wake.wait_for(lock, stop, kFlushPeriod, [&] { return stop.stop_requested(); })) {
        cuptiActivityFlushAll(0);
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
           cuptiActivityGetNextRecord(buffer, usedBytes, &record) == CUPTI_SUCCESS;) {
        translator_.add(*record);
      }
      writeBatch();
      pool_.stockUp();
    });
    pool_.giveBack(buffer, usedBytes);
  }

  void finish() noexcept {
    if (getpid() != process_) return;  // A forked child inherits the exit handler, but not the thread.
    flusher_ = {};
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    guarded([&] {
      writeBatch();
      blocks_.write(ovl::Tag::End, 0, {});
      file_.flush();
      closed_ = true;
    });
  }

private:
  /// The traced program must carry on whatever happens to us.
  template <typename Work>
  void guarded(const Work& work) noexcept {
    const std::scoped_lock lock(mutex_);
    try {
      if (!closed_) work();
    } catch (const std::exception& error) {
      closed_ = true;
      complain(error.what());
    }
  }

  void writeBatch() {
    std::size_t dropped = 0;
    cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped);
    translator_.addDropped(dropped);
    writer_.write(translator_.batch());
    translator_.clearBatch();
    file_.flush();
  }

  pid_t process_ = getpid();
  BufferPool pool_{kMostBuffers};
  std::mutex mutex_;
  OutputFile file_;
  ovl::BlockWriter blocks_{file_};
  ovl::RecordWriter writer_{blocks_};
  Translator translator_{static_cast<std::uint32_t>(process_)};
  bool closed_ = false;
  std::jthread flusher_;
};

/// Never destroyed: CUPTI can call back while the process runs its static destructors.
Session& session() {
  static auto* const instance = [] {
    const char* folder =
        std::getenv(kSpoolVariable);  // NOLINT(concurrency-mt-unsafe): there is no other way.
    if (folder == nullptr) {
      throw RunError(fmt::format("{} is not set. Start the program through overlapse.", kSpoolVariable));
    }
    return new Session(folder);
  }();
  return *instance;
}

void start() {
  session();
  check(cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "cuptiSetThreadIdType");
  std::uint8_t zeroed = 1;
  std::size_t size = sizeof zeroed;
  check(cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed),
        "cuptiActivitySetAttribute");
  check(cuptiActivityRegisterCallbacks(
            [](std::uint8_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
              *buffer = session().takeBuffer();
              *bytes = *buffer == nullptr ? 0 : BufferPool::kBufferBytes;
              *mostRecords = 0;
            },
            [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used) {
              session().consume(buffer, used);
            }),
        "cuptiActivityRegisterCallbacks");
  for (const CUpti_ActivityKind kind : kKinds) check(cuptiActivityEnable(kind), "cuptiActivityEnable");
  // The runtime asks this at every launch, which would double the calls recorded and tell nothing.
  cuptiActivityEnableDriverApi(CUPTI_DRIVER_TRACE_CBID_cuKernelGetName, 0);
  if (std::atexit(finishOnce) != 0) throw RunError("Cannot register an exit handler.");
  session().startFlushing();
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
      complain(error.what());
      return false;
    }
  }();
  return started;
}

}  // namespace overlapse::tracer
