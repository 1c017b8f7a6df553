#include "kernels/tracer/sync_log.h"

#include <array>
#include <utility>

#include "kernels/tracer/driver_arguments.h"

namespace overlapse::tracer {
namespace {

constexpr std::size_t kMostQueuedSyncs = std::size_t{1} << 21U;

enum class Action : std::uint8_t {
  None,
  SyncDevice,
  SyncStream,
  SyncEvent,
  Record,
  RecordWithFlags,
  WaitForEvent,
  DestroyEvent,
  RecordContext,
  ContextWaits,
  RecordGreenContext,
  GreenContextWaits,
  HostFunction,
  Wait32,
  Wait64,
  Write32,
  Write64,
  WaitsAndWrites,
  WaitForSemaphores,
  LaunchGraph,
  BeginCapture,
  EndCapture
};

struct Meaning {
  Action action = Action::None;
  /// Whether the default stream is the calling thread's own.
  bool perThread = false;
};

/// By CUPTI's id of a function. A query counts as a sync.
constexpr auto kMeanings = [] {
  using enum Action;
  std::array<Meaning, 1024> meanings;
  const auto set = [&](Action action, CUpti_CallbackId function, CUpti_CallbackId perThread = 0) {
    meanings.at(function) = {action, false};
    if (perThread != 0) meanings.at(perThread) = {action, true};
  };
  // cuCtxSynchronize_v2, which the headers of CUDA 12 lack.
  constexpr CUpti_CallbackId kSynchronizeGivenContext = 800;
  set(SyncDevice, kSynchronizeGivenContext);
  set(SyncDevice, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize);
  set(SyncEvent, CUPTI_DRIVER_TRACE_CBID_cuEventSynchronize);
  set(SyncEvent, CUPTI_DRIVER_TRACE_CBID_cuEventQuery);
  set(SyncStream, CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize,
      CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize_ptsz);
  set(SyncStream, CUPTI_DRIVER_TRACE_CBID_cuStreamQuery, CUPTI_DRIVER_TRACE_CBID_cuStreamQuery_ptsz);
  set(Record, CUPTI_DRIVER_TRACE_CBID_cuEventRecord, CUPTI_DRIVER_TRACE_CBID_cuEventRecord_ptsz);
  set(RecordWithFlags, CUPTI_DRIVER_TRACE_CBID_cuEventRecordWithFlags,
      CUPTI_DRIVER_TRACE_CBID_cuEventRecordWithFlags_ptsz);
  set(WaitForEvent, CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent,
      CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent_ptsz);
  set(DestroyEvent, CUPTI_DRIVER_TRACE_CBID_cuEventDestroy_v2);
  set(RecordContext, CUPTI_DRIVER_TRACE_CBID_cuCtxRecordEvent);
  set(ContextWaits, CUPTI_DRIVER_TRACE_CBID_cuCtxWaitEvent);
  set(RecordGreenContext, CUPTI_DRIVER_TRACE_CBID_cuGreenCtxRecordEvent);
  set(GreenContextWaits, CUPTI_DRIVER_TRACE_CBID_cuGreenCtxWaitEvent);
  set(HostFunction, CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc, CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc_ptsz);
  set(HostFunction, CUPTI_DRIVER_TRACE_CBID_cuStreamAddCallback,
      CUPTI_DRIVER_TRACE_CBID_cuStreamAddCallback_ptsz);
  set(Wait32, CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue32, CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue32_ptsz);
  set(Wait32, CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue32_v2,
      CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue32_v2_ptsz);
  set(Wait64, CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue64, CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue64_ptsz);
  set(Wait64, CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue64_v2,
      CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue64_v2_ptsz);
  set(Write32, CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue32,
      CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue32_ptsz);
  set(Write32, CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue32_v2,
      CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue32_v2_ptsz);
  set(Write64, CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue64,
      CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue64_ptsz);
  set(Write64, CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue64_v2,
      CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue64_v2_ptsz);
  set(WaitsAndWrites, CUPTI_DRIVER_TRACE_CBID_cuStreamBatchMemOp,
      CUPTI_DRIVER_TRACE_CBID_cuStreamBatchMemOp_ptsz);
  set(WaitsAndWrites, CUPTI_DRIVER_TRACE_CBID_cuStreamBatchMemOp_v2,
      CUPTI_DRIVER_TRACE_CBID_cuStreamBatchMemOp_v2_ptsz);
  set(WaitForSemaphores, CUPTI_DRIVER_TRACE_CBID_cuWaitExternalSemaphoresAsync,
      CUPTI_DRIVER_TRACE_CBID_cuWaitExternalSemaphoresAsync_ptsz);
  set(LaunchGraph, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz);
  set(BeginCapture, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2,
      CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz);
  set(BeginCapture, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph,
      CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz);
  set(EndCapture, CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
      CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz);
  return meanings;
}();

std::optional<SyncLog::StreamIds> idsIn(CUcontext context, CUstream stream, bool perThread = false) {
  std::uint32_t id = 0;
  return cupti().getStreamIdEx(context, stream, perThread ? 1 : 0, &id) == CUPTI_SUCCESS
             ? std::optional(SyncLog::StreamIds{.id = id})
             : std::nullopt;
}

// NOLINTBEGIN(cppcoreguidelines-pro-type-union-access)

/// The call as one entry of a batch. Waits and writes have the same members.
template <typename Parameters>
std::array<CUstreamBatchMemOpParams, 1> batchOf(CUstreamBatchMemOpType type, const CUpti_CallbackData& call) {
  const auto& given = argumentsOf<Parameters>(call);
  CUstreamBatchMemOpParams entry{};
  entry.waitValue.operation = type;
  entry.waitValue.address = given.addr;
  entry.waitValue.value64 = given.value;
  entry.waitValue.flags = given.flags;
  return {entry};
}

struct ValueOperation {
  bool waits = false;
  std::uint64_t address = 0;
  ValueJoins::Wait value;
};

/// Nothing for a barrier or a flush.
std::optional<ValueOperation> valueOperationIn(const CUstreamBatchMemOpParams& entry) {
  const auto& given = entry.waitValue;
  const auto is = [&](CUstreamBatchMemOpType type) { return given.operation == type; };
  const bool waits = is(CU_STREAM_MEM_OP_WAIT_VALUE_32) || is(CU_STREAM_MEM_OP_WAIT_VALUE_64);
  const bool isWide = is(CU_STREAM_MEM_OP_WAIT_VALUE_64) || is(CU_STREAM_MEM_OP_WRITE_VALUE_64);
  if (!waits && !isWide && !is(CU_STREAM_MEM_OP_WRITE_VALUE_32)) return std::nullopt;
  return ValueOperation{waits, given.address, {isWide ? given.value64 : given.value, given.flags, isWide}};
}

// NOLINTEND(cppcoreguidelines-pro-type-union-access)

}  // namespace

struct SyncLog::Call {
  const CUpti_CallbackData* data = nullptr;
  bool perThread = false;

  [[nodiscard]] Entry entry(SyncKind kind) const { return {kind, Correlation{data->correlationId}}; }

  /// A null handle is the default stream.
  [[nodiscard]] Entry entry(SyncKind kind, CUstream stream) const {
    Entry made = entry(kind);
    if (data->context != nullptr) made.stream = idsIn(data->context, stream, perThread);
    if (made.stream) {
      made.stream->context = data->contextUid;
    } else {
      made.stream = idsIn(nullptr, stream, perThread);
    }
    return made;
  }

  /// For the many calls that have it as their first argument.
  [[nodiscard]] CUstream stream() const { return argumentsOf<CUstream>(*data); }
};

void SyncLog::callBegins(CUpti_CallbackId function, const CUpti_CallbackData& data) {
  using enum SyncKind;
  const auto [action, perThread] = function < kMeanings.size() ? kMeanings.at(function) : Meaning();
  const Call call{&data, perThread};
  switch (action) {
    case Action::None: eventNodes_.callBegins(function, data); break;
    case Action::SyncDevice: add(call.entry(DeviceSync)); break;
    case Action::SyncStream: add(call.entry(StreamSync, call.stream())); break;
    case Action::SyncEvent: add(call.entry(EventSync), argumentsOf<CUevent>(data)); break;
    case Action::Record: {
      auto [event, stream] = argumentsOf<cuEventRecord_params>(data);
      addEvent(EventRecord, call, stream, event, false);
      break;
    }
    case Action::RecordWithFlags: {
      auto [event, stream, flags] = argumentsOf<cuEventRecordWithFlags_params>(data);
      addEvent(EventRecord, call, stream, event, (flags & CU_EVENT_RECORD_EXTERNAL) != 0);
      break;
    }
    case Action::WaitForEvent: {
      auto [stream, event, flags] = argumentsOf<cuStreamWaitEvent_params>(data);
      addEvent(StreamWaitEvent, call, stream, event, (flags & CU_EVENT_WAIT_EXTERNAL) != 0);
      break;
    }
    case Action::DestroyEvent: {
      const std::scoped_lock lock(mutex_);
      events_.erase(argumentsOf<CUevent>(data));
      break;
    }
    case Action::RecordContext:
    case Action::ContextWaits: {
      auto [context, event] = argumentsOf<cuCtxRecordEvent_params>(data);
      Entry entry = call.entry(action == Action::RecordContext ? ContextRecord : ContextWait);
      entry.stream = idsIn(context, nullptr);
      add(entry, event);
      break;
    }
    case Action::RecordGreenContext: addOfGreenContext(ContextRecord, call); break;
    case Action::GreenContextWaits: addOfGreenContext(ContextWait, call); break;
    case Action::HostFunction: add(call.entry(HostFunction, call.stream())); break;
    case Action::Wait32:
      addValues(call, batchOf<cuStreamWaitValue32_v2_params>(CU_STREAM_MEM_OP_WAIT_VALUE_32, data));
      break;
    case Action::Wait64:
      addValues(call, batchOf<cuStreamWaitValue64_v2_params>(CU_STREAM_MEM_OP_WAIT_VALUE_64, data));
      break;
    case Action::Write32:
      addValues(call, batchOf<cuStreamWriteValue32_v2_params>(CU_STREAM_MEM_OP_WRITE_VALUE_32, data));
      break;
    case Action::Write64:
      addValues(call, batchOf<cuStreamWriteValue64_v2_params>(CU_STREAM_MEM_OP_WRITE_VALUE_64, data));
      break;
    case Action::WaitsAndWrites: {
      const auto& given = argumentsOf<cuStreamBatchMemOp_v2_params>(data);
      if (given.paramArray != nullptr) addValues(call, {given.paramArray, given.count});
      break;
    }
    case Action::WaitForSemaphores:
      add(call.entry(ValueWait, argumentsOf<cuWaitExternalSemaphoresAsync_params>(data).stream));
      break;
    case Action::LaunchGraph: addGraphLaunch(call); break;
    case Action::BeginCapture: switchCapture(call, true); break;
    case Action::EndCapture: switchCapture(call, false); break;
  }
}

void SyncLog::callEnds(CUpti_CallbackId function, const CUpti_CallbackData& call) {
  const auto remember = [&](CUgreenCtx context, std::optional<StreamIds> stream) {
    const std::scoped_lock lock(mutex_);
    if (stream) greenContexts_[context] = *stream;
  };
  if (function == CUPTI_DRIVER_TRACE_CBID_cuGreenCtxStreamCreate && succeeded(call)) {
    const auto& given = argumentsOf<cuGreenCtxStreamCreate_params>(call);
    remember(given.greenCtx, idsIn(nullptr, *given.phStream));
  } else if (function == CUPTI_DRIVER_TRACE_CBID_cuCtxFromGreenCtx && succeeded(call)) {
    const auto& given = argumentsOf<cuCtxFromGreenCtx_params>(call);
    remember(given.hCtx, idsIn(*given.pContext, nullptr));
  } else if (function < kMeanings.size() && kMeanings.at(function).action == Action::BeginCapture) {
    // The program can go on with plain launches. In an illegal state, the stream is being captured already.
    const auto* result = static_cast<const CUresult*>(call.functionReturnValue);
    if (result != nullptr && *result != CUDA_SUCCESS && *result != CUDA_ERROR_ILLEGAL_STATE) {
      switchCapture({&call, kMeanings.at(function).perThread}, false);
    }
  } else {
    eventNodes_.callEnds(function, call);
  }
}

void SyncLog::addEvent(SyncKind kind, const Call& call, CUstream stream, CUevent event, bool isExternal) {
  const Entry entry = call.entry(kind, stream);
  const std::scoped_lock lock(mutex_);
  const auto capture = captureOf(entry.stream);
  if (capture && isExternal) {
    eventNodes_.expect(kind, event);
  } else if (capture && kind == SyncKind::EventRecord) {
    // It only makes an edge of the graph.
    Event& known = eventOf(event);
    known = {.id = known.id, .capture = capture};
  } else if (kind == SyncKind::StreamWaitEvent && entry.stream) {
    const auto joined = eventOf(event).capture;
    if (joined && captures_.contains(*joined)) captures_[entry.stream->id] = *joined;
  }
  keep(entry, event);
}

void SyncLog::addValues(const Call& call, std::span<const CUstreamBatchMemOpParams> operations) {
  Entry entry = call.entry(SyncKind::ValueWait, call.stream());
  if (!entry.stream) return;
  const std::scoped_lock lock(mutex_);
  if (captureOf(entry.stream)) {
    keep(entry);
    return;
  }
  for (const CUstreamBatchMemOpParams& given : operations) {
    const auto operation = valueOperationIn(given);
    if (!operation) continue;
    entry.kind = operation->waits ? SyncKind::ValueWait : SyncKind::ValueWrite;
    entry.event = values_.idOf(operation->address);
    const std::uint64_t unused = ++lastRecording_;
    for (const std::uint64_t join :
         operation->waits
             ? std::vector{values_.wait(operation->address, entry.stream->id, operation->value, unused)}
             : values_.write(operation->address, operation->value.value, unused)) {
      entry.recording = join;
      keep(entry);
    }
  }
}

void SyncLog::addGraphLaunch(const Call& call) {
  auto [graph, stream] = argumentsOf<cuGraphLaunch_params>(*call.data);
  const std::vector<EventNodes::Node> nodes = eventNodes_.of(graph);
  if (nodes.empty()) return;
  Entry entry = call.entry(SyncKind::EventRecord, stream);
  const std::scoped_lock lock(mutex_);
  for (const EventNodes::Node& node : nodes) {
    entry.kind = node.kind;
    entry.graphNode = node.id;
    keep(entry, node.event);
  }
}

void SyncLog::addOfGreenContext(SyncKind kind, const Call& call) {
  auto [context, event] = argumentsOf<cuGreenCtxRecordEvent_params>(*call.data);
  Entry entry = call.entry(kind);
  const std::scoped_lock lock(mutex_);
  if (const auto known = greenContexts_.find(context); known != greenContexts_.end()) {
    entry.stream = known->second;
  }
  keep(entry, event);
}

void SyncLog::switchCapture(const Call& call, bool begins) {
  const auto stream = call.entry(SyncKind::Captured, call.stream()).stream;
  if (!stream) return;
  const std::scoped_lock lock(mutex_);
  if (begins) {
    captures_[stream->id] = stream->id;
  } else {
    std::erase_if(captures_, [&](const auto& entry) { return entry.second == stream->id; });
  }
}

void SyncLog::add(const Entry& entry, CUevent event) {
  const std::scoped_lock lock(mutex_);
  keep(entry, event);
}

std::optional<std::uint32_t> SyncLog::captureOf(const std::optional<StreamIds>& stream) const {
  const auto found = stream ? captures_.find(stream->id) : captures_.end();
  return found == captures_.end() ? std::nullopt : std::optional(found->second);
}

SyncLog::Event& SyncLog::eventOf(CUevent handle) {
  Event& event = events_[handle];
  if (event.id == 0) event.id = ++lastEvent_;
  return event;
}

void SyncLog::keep(Entry entry, CUevent handle) {
  if (captureOf(entry.stream)) {
    entry = {SyncKind::Captured, entry.correlation};
  } else if (handle != nullptr) {
    Event& event = eventOf(handle);
    if (isSignal(entry.kind)) event = {event.id, ++lastRecording_};
    entry.event = event.id;
    entry.recording = event.recording;
  }
  if (entries_.size() < kMostQueuedSyncs) {
    entries_.push_back(entry);
  } else {
    ++dropped_;
  }
}

std::vector<SyncLog::Entry> SyncLog::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(entries_, {});
}

std::uint64_t SyncLog::takeDropped() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(dropped_, 0);
}

}  // namespace overlapse::tracer
