// Stands in for CUPTI. Like release 13, it fills a buffer for each thread, hands that back when it is full or
// flushed, and counts the records for which it got none. DOUBLE_CUPTI is its version.

#include "tests/kernels/cupti_double.h"

#include <algorithm>
#include <atomic>
#include <bit>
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
static_assert(sizeof(CUpti_ActivityKernel9) == 208 && sizeof(CUpti_ActivityMemcpy6) == 96);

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
  std::atomic<CUpti_CallbackFunc> subscriber = nullptr;
  std::set<CUpti_ActivityKind> kinds;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> callbacks;
  std::atomic<std::uint32_t> correlation = 0;
  std::atomic<std::uint64_t> busyUntil = 0;
};

/// It outlives the program's exit, during which threads go on calling.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

struct Interruptions {
  void (*ofCall)() = nullptr;
  void (*ofTimestamp)() = nullptr;
};

Interruptions& interruptions() {
  thread_local Interruptions own;
  return own;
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

template <typename Value>
bool has(const std::set<Value>& values, const Value& value) {
  const std::scoped_lock lock(state().mutex);
  return values.contains(value);
}

template <typename Value>
CUptiResult include(std::set<Value>& values, const Value& value, bool included) {
  const std::scoped_lock lock(state().mutex);
  values.erase(value);
  if (included) values.insert(value);
  return CUPTI_SUCCESS;
}

void tell(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (has(state().callbacks, {domain, id})) state().subscriber.load()(nullptr, domain, id, data);
}

/// The runtime can carry it out by a call of the driver, which has the same id.
std::uint32_t makeCall(CUpti_CallbackId id, std::uint32_t result = 0, CUpti_CallbackId inDriver = 0,
                       const void* arguments = nullptr) {
  const CUpti_CallbackData begins{
      .callbackSite = CUPTI_API_ENTER, .functionParams = arguments, .correlationId = ++state().correlation};
  const CUpti_CallbackData ends{.callbackSite = CUPTI_API_EXIT,
                                .functionParams = arguments,
                                .functionReturnValue = &result,
                                .correlationId = begins.correlationId};
  tell(CUPTI_CB_DOMAIN_RUNTIME_API, id, &begins);
  if (const auto work = std::exchange(interruptions().ofCall, nullptr)) work();
  if (inDriver != 0) {
    tell(CUPTI_CB_DOMAIN_DRIVER_API, inDriver, &begins);
    const bool blocks = inDriver == CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize ||
                        overlapse::variable("CUDA_LAUNCH_BLOCKING") == "1";
    while (blocks && now() < state().busyUntil) {
      std::this_thread::yield();
    }
    tell(CUPTI_CB_DOMAIN_DRIVER_API, inDriver, &ends);
  }
  tell(CUPTI_CB_DOMAIN_RUNTIME_API, id, &ends);
  return begins.correlationId;
}

CUpti_ActivityKernel9 kernelRecord(const char* name, unsigned blocks, std::uint64_t start,
                                   std::uint64_t end) {
  return {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
          .start = start,
          .end = end,
          .streamId = kStream,
          .gridX = static_cast<std::int32_t>(blocks),
          .gridY = 1,
          .gridZ = 1,
          .blockX = 1,
          .blockY = 1,
          .blockZ = 1,
          .name = lasting(name)};
}

void runKernel(const char* name, std::uint64_t graphNode) {
  const std::uint32_t correlation =
      makeCall(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, 0, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  const std::uint64_t start = now();
  CUpti_ActivityKernel9 kernel = kernelRecord(name, 1, start, start + 1);
  kernel.correlationId = correlation;
  kernel.graphNodeId = graphNode;
  if (has(state().kinds, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) keep(kernel);
}

}  // namespace

void noteKernel(const char* name, unsigned blocks, std::uint64_t start, std::uint64_t end) {
  keep(kernelRecord(name, blocks, start, end));
}

void launchKernel(const char* name) {
  runKernel(name, 0);
}

void launchLongKernel(const char* name, unsigned microseconds) {
  const std::uint64_t start = std::max(now(), state().busyUntil.load()) + 20'000;
  state().busyUntil = start + (std::uint64_t{1000} * microseconds);
  CUpti_ActivityKernel9 kernel = kernelRecord(name, 1, start, state().busyUntil);
  kernel.correlationId =
      makeCall(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, 0, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  if (has(state().kinds, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) keep(kernel);
}

void synchronizeStream() {
  const cuStreamSynchronize_params arguments{};
  makeCall(CUPTI_RUNTIME_TRACE_CBID_cudaStreamSynchronize_v3020, 0,
           CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, &arguments);
}

void recordEvent() {
  const cuEventRecord_params arguments{.hEvent = std::bit_cast<CUevent>(std::uintptr_t{8})};
  makeCall(0, 0, CUPTI_DRIVER_TRACE_CBID_cuEventRecord, &arguments);
}

void switchCapture(bool on) {
  const cuStreamEndCapture_params arguments{};
  makeCall(0, 0,
           on ? CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2 : CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
           &arguments);
}

void callDriver(std::uint32_t function, const void* arguments, void (*work)()) {
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData call{.callbackSite = CUPTI_API_ENTER,
                          .functionParams = arguments,
                          .functionReturnValue = &result,
                          .correlationId = ++state().correlation};
  tell(CUPTI_CB_DOMAIN_DRIVER_API, function, &call);
  if (work != nullptr) work();
  call.callbackSite = CUPTI_API_EXIT;
  tell(CUPTI_CB_DOMAIN_DRIVER_API, function, &call);
}

void getDevice() {
  makeCall(CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020);
}

void switchProfiler(bool on) {
  makeCall(on ? CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStart_v4000
              : CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStop_v4000);
}

void duringNextCall(void (*work)()) {
  interruptions().ofCall = work;
}

void duringNextTimestamp(void (*work)()) {
  interruptions().ofTimestamp = work;
}

void addGraphNode(std::uint64_t id, std::uint64_t cloneOf, std::uint64_t after) {
  CUpti_GraphData graph{.node = std::bit_cast<CUgraphNode>(id),
                        .originalNode = std::bit_cast<CUgraphNode>(cloneOf),
                        .dependency = std::bit_cast<CUgraphNode>(after)};
  const CUpti_ResourceData resource{.resourceDescriptor = &graph};
  tell(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, &resource);
  if (cloneOf != 0) tell(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, &resource);
  if (after != 0) tell(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, &resource);
}

void runGraphNode(std::uint64_t id) {
  runKernel("node", id);
}

void queryStream() {
  makeCall(CUPTI_RUNTIME_TRACE_CBID_cudaStreamQuery_v3020, CUDA_ERROR_NOT_READY);
}

void noteGpu(char uuid) {
  CUpti_ActivityDevice5 device{};
  device.kind = CUPTI_ACTIVITY_KIND_DEVICE;
  device.isCudaVisible = 1;
  std::ranges::fill(device.uuid.bytes, uuid);
  keep(device);
}

void noteContextUnderMps() {
  keep(CUpti_ActivityContext3{.kind = CUPTI_ACTIVITY_KIND_CONTEXT,
                              .computeApiKind = CUPTI_ACTIVITY_COMPUTE_API_CUDA_MPS,
                              .nullStreamId = kStream});
}

void noteInvalidRecord() {
  keep(CUpti_Activity{CUPTI_ACTIVITY_KIND_INVALID});
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream stream, std::uint8_t, std::uint32_t* id) {
  *id = kStream + static_cast<std::uint32_t>(std::bit_cast<std::uintptr_t>(stream));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = static_cast<std::uint32_t>(std::stoi(overlapse::variable("DOUBLE_CUPTI")));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
  if (const auto work = std::exchange(interruptions().ofTimestamp, nullptr)) work();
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

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  return include(state().kinds, kind, false);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  return include(state().kinds, kind, true);
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  return include(state().callbacks, {domain, id}, enable != 0);
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, std::uint64_t* id) {
  *id = std::bit_cast<std::uint64_t>(node);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, size_t*, void*) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    switch (id) {
      case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel: *name = "cuLaunchKernel"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize: *name = "cuStreamSynchronize"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuEventRecord: *name = "cuEventRecord"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc: *name = "cuLaunchHostFunc"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue64_v2: *name = "cuStreamWaitValue64_v2"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuStreamBatchMemOp_v2: *name = "cuStreamBatchMemOp_v2"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuGreenCtxStreamCreate: *name = "cuGreenCtxStreamCreate"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuCtxRecordEvent: *name = "cuCtxRecordEvent"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuGreenCtxWaitEvent: *name = "cuGreenCtxWaitEvent"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent: *name = "cuStreamWaitEvent"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuEventSynchronize: *name = "cuEventSynchronize"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuGraphAddEventRecordNode: *name = "cuGraphAddEventRecordNode"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags: *name = "cuGraphInstantiateWithFlags"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch: *name = "cuGraphLaunch"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuGraphExecEventRecordNodeSetEvent:
        *name = "cuGraphExecEventRecordNodeSetEvent";
        break;
      case CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2: *name = "cuStreamBeginCapture_v2"; break;
      case CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture: *name = "cuStreamEndCapture"; break;
      default: return CUPTI_ERROR_INVALID_PARAMETER;
    }
    return CUPTI_SUCCESS;
  }
  switch (id) {
    case CUPTI_RUNTIME_TRACE_CBID_cudaStreamQuery_v3020: *name = "cudaStreamQuery_v3020"; break;
    case CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000: *name = "cudaLaunchKernel_v7000"; break;
    case CUPTI_RUNTIME_TRACE_CBID_cudaStreamSynchronize_v3020: *name = "cudaStreamSynchronize_v3020"; break;
    case CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020: *name = "cudaGetDevice_v3020"; break;
    case CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStart_v4000: *name = "cudaProfilerStart_v4000"; break;
    case CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStop_v4000: *name = "cudaProfilerStop_v4000"; break;
    default: return CUPTI_ERROR_INVALID_PARAMETER;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char**) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc subscriber, void*) {
  state().subscriber = subscriber;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  const std::scoped_lock lock(state().mutex);
  state().callbacks.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableDeviceGraph(std::uint8_t) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind) {
  return cuptiActivityEnable(kind);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
