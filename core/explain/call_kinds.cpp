#include "core/explain/call_kinds.h"

#include <array>
#include <utility>

namespace overlapse {

CallKind callKindOf(std::string_view name) {
  using enum CallKind;
  // By how the name goes on after cuda or cu. The first that fits counts.
  static constexpr auto kStems =
      std::to_array<std::pair<std::string_view, CallKind>>({{"DeviceSynchronize", Sync},
                                                            {"StreamSynchronize", Sync},
                                                            {"EventSynchronize", Sync},
                                                            {"CtxSynchronize", Sync},
                                                            {"ThreadSynchronize", Sync},
                                                            {"StreamQuery", Query},
                                                            {"EventQuery", Query},
                                                            {"FreeAsync", Allocate},
                                                            {"MemFreeAsync", Allocate},
                                                            {"Free", Release},
                                                            {"MemFree", Release},
                                                            {"HostUnregister", Release},
                                                            {"MemHostUnregister", Release},
                                                            {"DeviceSetLimit", Release},
                                                            {"CtxSetLimit", Release},
                                                            {"ModuleUnload", Release},
                                                            {"LibraryUnload", Release},
                                                            {"Malloc", Allocate},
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
                                                            {"ModuleLoad", StartUp},
                                                            {"LinkComplete", StartUp},
                                                            {"LinkAdd", StartUp},
                                                            {"LibraryLoad", LoadLibrary},
                                                            {"LibraryGetKernel", LookUpKernel},
                                                            {"ModuleGetFunction", LookUpKernel},
                                                            {"StreamWaitEvent", WaitForEvent},
                                                            {"GraphLaunch", LaunchGraph},
                                                            {"Memcpy", BlockingTransfer},
                                                            {"Memset", BlockingTransfer}});
  if (!name.starts_with("cu")) return Other;
  name.remove_prefix(name.starts_with("cuda") ? 4 : 2);
  for (const auto& [stem, kind] : kStems) {
    if (name.starts_with(stem)) {
      return kind == BlockingTransfer && name.find("Async") != std::string_view::npos ? Other : kind;
    }
  }
  return Other;
}

}  // namespace overlapse
