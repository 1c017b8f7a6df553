#include <array>
#include <cstring>

#include "core/base/system.h"
#include "core/base/win32.h"
#include "kernels/tracer/process_hooks.h"

// It needs windows.h before it.
#include <psapi.h>

// A DLL's atexit handlers run only after Windows has killed all other threads, CUPTI's among them. Every C
// runtime ends by calling ExitProcess, so its entry in each module's table of imports is pointed here.
namespace overlapse::tracer {
namespace {

void (*workBeforeExit)() = nullptr;

[[noreturn]] void WINAPI exitAfterWork(UINT status) {
  workBeforeExit();
  ExitProcess(status);
}

template <typename Record>
Record* inModule(HMODULE module, ULONGLONG offset) {
  return reinterpret_cast<Record*>(reinterpret_cast<char*>(module) + offset);
}

void redirect(ULONGLONG& entry) {
  DWORD protection = 0;
  // Some modules keep code in the same page, which another thread may be running.
  if (VirtualProtect(&entry, sizeof entry, PAGE_EXECUTE_READWRITE, &protection) == 0) return;
  entry = reinterpret_cast<ULONGLONG>(&exitAfterWork);
  VirtualProtect(&entry, sizeof entry, protection, &protection);
}

void redirectExit(HMODULE module) {
  const auto* headers = inModule<IMAGE_NT_HEADERS64>(
      module, static_cast<DWORD>(inModule<IMAGE_DOS_HEADER>(module, 0)->e_lfanew));
  const DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  if (headers->OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC || table == 0) return;
  for (const auto* library = inModule<IMAGE_IMPORT_DESCRIPTOR>(module, table); library->Name != 0;
       ++library) {
    if (library->OriginalFirstThunk == 0) continue;
    auto* entry = inModule<ULONGLONG>(module, library->FirstThunk);
    for (const auto* name = inModule<ULONGLONG>(module, library->OriginalFirstThunk); *name != 0;
         ++name, ++entry) {
      // A name follows a hint of two bytes.
      if (!IMAGE_SNAP_BY_ORDINAL64(*name) &&
          std::strcmp(inModule<char>(module, *name + 2), "ExitProcess") == 0) {
        redirect(*entry);
      }
    }
  }
}

}  // namespace

void runBeforeExit(void (*lastWork)()) {
  workBeforeExit = lastWork;
  HMODULE own = nullptr;
  // Pinned, since those entries will point into this DLL.
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&workBeforeExit), &own);
  std::array<HMODULE, 2048> modules{};
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), sizeof modules, &bytes);
  for (HMODULE module : modules) {
    if (module != nullptr && module != own) redirectExit(module);
  }
  onRequestToEnd(lastWork);
}

// Windows has no fork.
void runAroundFork(void (* /*before*/)(), void (* /*inParent*/)(), void (* /*inChild*/)()) {}

}  // namespace overlapse::tracer
