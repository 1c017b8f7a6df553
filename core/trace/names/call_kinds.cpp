#include "core/trace/names/call_kinds.h"

#include <algorithm>
#include <array>
#include <utility>

namespace overlapse {

CallKind callKindOf(std::string_view name) {
  using enum CallKind;
  // By how the name goes on after its prefix. The first that fits counts.
  static constexpr auto kStems = std::to_array<std::pair<std::string_view, CallKind>>({
      {"DeviceSynchronize", DeviceSync},
      {"CtxSynchronize", DeviceSync},
      {"ThreadSynchronize", DeviceSync},
      {"StreamSynchronize", StreamSync},
      {"EventSynchronize", EventSync},
      {"StreamQuery", Query},
      {"EventQuery", Query},
      {"FreeAsync", Allocate},
      {"MemFreeAsync", Allocate},
      {"MemUnmap", Allocate},
      {"MemRelease", Allocate},
      {"Free", Release},
      {"MemFree", Release},
      {"HostFree", Release},
      {"HostUnregister", Release},
      {"MemHostUnregister", Release},
      {"DeviceSetLimit", Release},
      {"CtxSetLimit", Release},
      {"ModuleUnload", Release},
      {"LibraryUnload", Release},
      {"Malloc", Allocate},
      {"ExtMalloc", Allocate},
      {"HostMalloc", Allocate},
      {"HostAlloc", Allocate},
      {"HostRegister", Allocate},
      {"MemAlloc", Allocate},
      {"MemHostAlloc", Allocate},
      {"MemHostRegister", Allocate},
      {"MemCreate", Allocate},
      {"MemMap", Allocate},
      {"MemSetAccess", Allocate},
      {"Init", StartUp},
      {"CtxCreate", StartUp},
      {"DevicePrimaryCtxRetain", StartUp},
      {"ModuleLoad", LoadModule},
      {"LinkComplete", LoadModule},
      {"LinkAdd", LoadModule},
      {"LibraryLoad", LoadLibrary},
      {"LibraryGetKernel", LookUpKernel},
      {"ModuleGetFunction", LookUpKernel},
      {"EventCreate", CreateEvent},
      {"EventRecord", RecordEvent},
      {"StreamWaitEvent", WaitForEvent},
      {"StreamWaitValue", WaitForSignal},
      {"StreamBatchMemOp", WaitForSignal},
      {"CtxWaitEvent", WaitForSignal},
      {"GreenCtxWaitEvent", WaitForSignal},
      {"ExecutionCtxWaitEvent", WaitForSignal},
      {"WaitExternalSemaphores", WaitForSignal},
      {"StreamWriteValue", Signal},
      {"CtxRecordEvent", Signal},
      {"GreenCtxRecordEvent", Signal},
      {"ExecutionCtxRecordEvent", Signal},
      {"EventDestroy", DestroyEvent},
      {"GraphLaunch", LaunchGraph},
      {"StreamBeginCapture", BeginCapture},
      {"GraphInstantiate", InstantiateGraph},
      {"LaunchCooperativeKernel", LaunchCooperative},
      {"LaunchHostFunc", LaunchHostFunction},
      {"StreamAddCallback", LaunchHostFunction},
      {"Memcpy", BlockingCopy},
      {"Memset", Memset},
  });
  if (!isApiCall(name)) return Other;
  name = withoutApiPrefix(name);
  for (const auto& [stem, kind] : kStems) {
    if (!name.starts_with(stem)) continue;
    const bool transfers = kind == BlockingCopy || kind == Memset;
    return transfers && name.find("Async") != std::string_view::npos ? Other : kind;
  }
  return Other;
}

bool tellsNothing(std::string_view name) {
  static constexpr auto kStems = spellings(
      "GetLastError", "PeekAtLastError", "GetError", "DeviceGetAttribute", "DevicePrimaryCtxGetState",
      "CtxGet", "CtxSetCurrent", "CtxPushCurrent", "CtxPopCurrent", "StreamIsCapturing", "StreamGet",
      "PointerGetAttribute", "ThreadExchangeStreamCaptureMode", "Occupancy", "KernelGet", "FuncGetName",
      "GetProcAddress", "GetDriverEntryPoint", "DriverGetVersion", "RuntimeGetVersion", "TensorMap");
  name = withoutApiPrefix(callNameWithoutVersion(name));
  return name == "GetDevice" ||
         std::ranges::any_of(kStems, [&](std::string_view stem) { return name.starts_with(stem); });
}

bool deservesStack(std::string_view name) {
  using enum CallKind;
  const CallKind kind = callKindOf(name);
  if (kind != Other) return kind != CreateEvent && kind != DestroyEvent;
  static constexpr auto kStems = spellings("Launch", "Memcpy", "Memset", "MemPrefetch", "StreamEndCapture",
                                           "GraphUpload", "GraphExecUpdate");
  return std::ranges::any_of(kStems,
                             [&](std::string_view stem) { return withoutApiPrefix(name).starts_with(stem); });
}

std::string_view withoutApiPrefix(std::string_view name) {
  for (const std::string_view prefix : {"cuda", "cu", "hip"}) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view rest = name.substr(prefix.size());
    if (!rest.empty() && rest.front() >= 'A' && rest.front() <= 'Z') return rest;
  }
  return name;
}

bool isHipCall(std::string_view name) {
  return isApiCall(name) && name.starts_with("hip");
}

std::optional<SyncKind> syncKindOf(CallKind kind) {
  switch (kind) {
    case CallKind::DeviceSync: return SyncKind::DeviceSync;
    case CallKind::StreamSync: return SyncKind::StreamSync;
    case CallKind::EventSync: return SyncKind::EventSync;
    case CallKind::WaitForEvent: return SyncKind::StreamWaitEvent;
    case CallKind::Signal: return SyncKind::ContextRecord;
    default: return std::nullopt;
  }
}

std::string_view callNameWithoutVersion(std::string_view name) {
  const auto digits = name.find_last_not_of("0123456789") + 1;
  return digits < name.size() && name.substr(0, digits).ends_with("_v") ? name.substr(0, digits - 2) : name;
}

}  // namespace overlapse
