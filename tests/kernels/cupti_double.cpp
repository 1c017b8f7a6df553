// Stands in for CUPTI. Like release 13, it fills a buffer for each thread, hands that back when it is full or
// flushed, and counts the records for which it got none. DOUBLE_CUPTI is its version.

#include "tests/kernels/cupti_double.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "core/base/system.h"
#include "kernels/tracer/cupti_headers.h"

// What clang's target for Visual Studio makes of the unchanged header.
static_assert(sizeof(CUpti_ActivityKernel9) == 208 && sizeof(CUpti_ActivityAPI) == 40 &&
              sizeof(CUpti_ActivityMemcpy6) == 96);

namespace {

constexpr std::size_t kSlotBytes = 256;
constexpr std::uint32_t kStream = 7;

struct Buffer {
  std::uint8_t* start = nullptr;
  std::size_t bytes = 0;
  std::size_t used = 0;
};

struct State {
  std::recursive_mutex mutex;
  std::map<std::thread::id, Buffer> buffers;
  std::set<std::string> names;
  std::atomic<std::size_t> dropped = 0;
  std::uint32_t claimedBy = 0;
  CUpti_BuffersCallbackRequestFunc takeBuffer = nullptr;
  CUpti_BuffersCallbackCompleteFunc returnBuffer = nullptr;
};

/// It outlives the program's exit, during which threads go on calling.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

std::uint64_t now() {
  return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch() /
                                    std::chrono::nanoseconds(1));
}

void handBack(Buffer& buffer) {
  if (buffer.start != nullptr) state().returnBuffer(nullptr, 0, buffer.start, buffer.bytes, buffer.used);
  buffer = {};
}

const char* lasting(const char* name) {
  const std::scoped_lock lock(state().mutex);
  return state().names.emplace(name).first->c_str();
}

template <typename Record>
void keep(const Record& record) {
  static_assert(sizeof record <= kSlotBytes);
  const std::scoped_lock lock(state().mutex);
  Buffer& buffer = state().buffers[std::this_thread::get_id()];
  if (buffer.used == buffer.bytes) {
    handBack(buffer);
    std::size_t mostRecords = 0;
    state().takeBuffer(&buffer.start, &buffer.bytes, &mostRecords);
  }
  if (buffer.start == nullptr) {
    ++state().dropped;
    return;
  }
  std::memcpy(buffer.start + buffer.used, &record, sizeof record);
  buffer.used += kSlotBytes;
}

}  // namespace

void noteKernel(const char* name, unsigned blocks, std::uint64_t start, std::uint64_t end) {
  keep(CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                             .start = start,
                             .end = end,
                             .streamId = kStream,
                             .gridX = static_cast<std::int32_t>(blocks),
                             .gridY = 1,
                             .gridZ = 1,
                             .blockX = 1,
                             .blockY = 1,
                             .blockZ = 1,
                             .name = lasting(name)});
}

void noteCall() {
  keep(CUpti_ActivityAPI{.kind = CUPTI_ACTIVITY_KIND_RUNTIME, .start = now(), .end = now()});
}

void noteGpu(char uuid) {
  CUpti_ActivityDevice5 device{};
  device.kind = CUPTI_ACTIVITY_KIND_DEVICE;
  device.isCudaVisible = 1;
  std::ranges::fill(device.uuid.bytes, uuid);
  keep(device);
}

void noteInvalidRecord() {
  keep(CUpti_Activity{CUPTI_ACTIVITY_KIND_INVALID});
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream, std::uint8_t, std::uint32_t* id) {
  *id = kStream;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = static_cast<std::uint32_t>(std::stoi(overlapse::variable("DOUBLE_CUPTI")));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
  *time = now();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc take,
                                           CUpti_BuffersCallbackCompleteFunc give) {
  const std::scoped_lock lock(state().mutex);
  if (state().claimedBy == 0) state().claimedBy = overlapse::processId();
  state().takeBuffer = take;
  state().returnBuffer = give;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  std::unique_lock lock(state().mutex);
  // The real one would wait for ever for a thread that the fork has left behind.
  if (state().claimedBy != overlapse::processId()) std::abort();
  auto buffers = std::exchange(state().buffers, {});
  lock.unlock();
  for (auto& [thread, buffer] : buffers) handBack(buffer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, size_t bytes, CUpti_Activity** record) {
  std::uint8_t* const next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + kSlotBytes;
  if (next >= buffer + bytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return (*record)->kind == CUPTI_ACTIVITY_KIND_INVALID ? CUPTI_ERROR_INVALID_KIND : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, size_t* dropped) {
  *dropped = state().dropped.exchange(0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId, std::uint8_t) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, size_t*, void*) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, std::uint32_t, const char**) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char**) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*) {
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
