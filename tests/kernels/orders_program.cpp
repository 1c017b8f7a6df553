// Plays the rarer calls of a program and of NCCL beside the stand-in for CUPTI: orders-program MODE.

#include <array>
#include <bit>
#include <map>
#include <string>

#include "core/base/system.h"
#include "kernels/tracer/cupti_headers.h"
#include "tests/kernels/cupti_double.h"

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

namespace {

/// The stand-in gives a stream the id 7 plus that number.
template <typename Handle>
Handle handle(std::uintptr_t number) {
  return std::bit_cast<Handle>(number);
}

template <typename Parameters>
void call(CUpti_CallbackId function, const Parameters& arguments, void (*work)() = nullptr) {
  callDriver(function, &arguments, work);
}

void useValuesAndHostFunctions() {
  constexpr CUdeviceptr kFlag = 0x1000;
  call(CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc, cuLaunchHostFunc_params{handle<CUstream>(1)});
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue64_v2,
       cuStreamWaitValue64_v2_params{handle<CUstream>(2), kFlag, 5, CU_STREAM_WAIT_VALUE_EQ});
  std::array<CUstreamBatchMemOpParams, 3> batch{};
  // NOLINTBEGIN(cppcoreguidelines-pro-type-union-access)
  batch[0].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, kFlag + 8, {5}};
  batch[1].operation = CU_STREAM_MEM_OP_BARRIER;
  batch[2].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_64, kFlag, {5}};
  // NOLINTEND(cppcoreguidelines-pro-type-union-access)
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamBatchMemOp_v2,
       cuStreamBatchMemOp_v2_params{handle<CUstream>(3), batch.size(), batch.data()});
}

void useContexts() {
  auto* inGreen = handle<CUstream>(2);
  call(CUPTI_DRIVER_TRACE_CBID_cuGreenCtxStreamCreate,
       cuGreenCtxStreamCreate_params{&inGreen, handle<CUgreenCtx>(1)});
  call(CUPTI_DRIVER_TRACE_CBID_cuCtxRecordEvent,
       cuCtxRecordEvent_params{handle<CUcontext>(1), handle<CUevent>(1)});
  call(CUPTI_DRIVER_TRACE_CBID_cuGreenCtxWaitEvent,
       cuGreenCtxWaitEvent_params{handle<CUgreenCtx>(1), handle<CUevent>(1)});
}

// The graph waits for the event 1 and records the event 2, and in its second launch the event 3.
void useEventsInAGraph() {
  constexpr std::uint64_t kMade = std::uint64_t{1} << 32U;
  constexpr std::uint64_t kCloned = std::uint64_t{2} << 32U;
  call(CUPTI_DRIVER_TRACE_CBID_cuEventRecord, cuEventRecord_params{handle<CUevent>(1), handle<CUstream>(1)});
  switchCapture(true);
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent,
       cuStreamWaitEvent_params{nullptr, handle<CUevent>(1), CU_EVENT_WAIT_EXTERNAL},
       [] { addGraphNode(kMade, 0, 0); });
  switchCapture(false);
  call(CUPTI_DRIVER_TRACE_CBID_cuGraphAddEventRecordNode,
       cuGraphAddEventRecordNode_params{.event = handle<CUevent>(2)},
       [] { addGraphNode(kMade + 1, 0, kMade); });
  auto* graph = handle<CUgraphExec>(1);
  call(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, cuGraphInstantiateWithFlags_params{&graph}, [] {
    addGraphNode(kCloned, kMade, 0);
    addGraphNode(kCloned + 1, kMade + 1, 0);
  });
  for (const unsigned event : {2U, 3U}) {
    call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, cuGraphLaunch_params{graph, handle<CUstream>(2)});
    call(CUPTI_DRIVER_TRACE_CBID_cuEventSynchronize, cuEventSynchronize_params{handle<CUevent>(event)});
    call(
        CUPTI_DRIVER_TRACE_CBID_cuGraphExecEventRecordNodeSetEvent,
        cuGraphExecEventRecordNodeSetEvent_params{graph, handle<CUgraphNode>(kMade + 1), handle<CUevent>(3)});
  }
}

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
// NOLINTBEGIN(cppcoreguidelines-pro-type-union-access)

std::uint64_t registerTwo(nvtxDomainHandle_t domain, nvtxPayloadSchemaEntry_t first,
                          nvtxPayloadSchemaEntry_t second) {
  const std::array entries{first, second};
  const nvtxPayloadSchemaAttr_t schema{.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                                                    NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                    NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
                                       .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
                                       .entries = entries.data(),
                                       .numEntries = entries.size()};
  return nvtxPayloadSchemaRegister(domain, &schema);
}

void push(nvtxDomainHandle_t domain, const char* name, const nvtxPayloadData_t* payload = nullptr) {
  nvtxEventAttributes_t event{
      .version = NVTX_VERSION, .size = sizeof event, .messageType = NVTX_MESSAGE_TYPE_ASCII};
  event.message.ascii = name;
  if (payload != nullptr) {
    event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event.reserved0 = 1;
    event.payload.ullValue = std::bit_cast<std::uint64_t>(payload);
  }
  nvtxDomainRangePushEx(domain, &event);
}

// NOLINTEND(cppcoreguidelines-pro-type-union-access)

void playNccl() {
  nvtxDomainHandle_t nccl = nvtxDomainCreateA("NCCL");
  const nvtxPayloadSchemaEntry_t communicator{0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "NCCL communicator ID"};
  const std::array<std::uint64_t, 2> made{0xabc, 4};
  const std::array<std::uint64_t, 2> gathered{0xabc, 1000};
  const nvtxPayloadData_t ofMaking{
      registerTwo(nccl, communicator, {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "No. of ranks"}), sizeof made,
      made.data()};
  const nvtxPayloadData_t ofGathering{
      registerTwo(nccl, communicator,
                  {.type = NVTX_PAYLOAD_ENTRY_TYPE_SIZE, .name = "Message size [bytes]", .offset = 8}),
      sizeof gathered, gathered.data()};
  push(nccl, "ncclCommInitRank");
  nvtxRangePopPayload(nccl, &ofMaking, 1);
  push(nccl, "ncclAllGather", &ofGathering);
  launchKernel("ncclDevKernel_AllGather");
  nvtxDomainRangePop(nccl);
}

void nameARangeInItsPayload() {
  struct Payload {
    char before;
    const char* name;
  };

  const Payload own{'x', "in the payload"};
  const nvtxPayloadData_t payload{
      registerTwo(nullptr, {0, NVTX_PAYLOAD_ENTRY_TYPE_CHAR},
                  {NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING}),
      sizeof own, &own};
  nvtxRangePushPayload(nullptr, &payload, 1);
  nvtxRangePop();
}
#endif

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> modes{{"values", useValuesAndHostFunctions},
                                                {"contexts", useContexts},
#if __has_include(<nvtx3/nvToolsExtPayload.h>)
                                                {"nccl", playNccl},
                                                {"payload", nameARangeInItsPayload},
#endif
                                                {"graph", useEventsInAGraph}};
  const auto mode = modes.find(argv[1]);
  const overlapse::SharedLibrary tracer(overlapse::variable("CUDA_INJECTION64_PATH"));
  if (mode == modes.end() || tracer.find<int()>("InitializeInjection")() != 1) return 2;
  mode->second();
  launchKernel("kernel");
  return 0;
}
