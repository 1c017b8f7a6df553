#include <array>
#include <utility>

#include <fmt/core.h>

#include "core/base/system.h"
#include "core/base/win32.h"
#include "kernels/tracer/stacks/inspection.h"

// It needs windows.h before it.
#include <psapi.h>

namespace overlapse::tracer {
namespace {

win32::Handle threadToAsk(std::uint32_t id) {
  return win32::Handle(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, id));
}

}  // namespace

bool copyIfReadable(Address from, std::span<char> to) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return ReadProcessMemory(GetCurrentProcess(), reinterpret_cast<LPCVOID>(from), to.data(), to.size(),
                           nullptr) != 0;
}

std::vector<Binary> loadedBinaries() {
  std::array<HMODULE, 2048> modules{};
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), sizeof modules, &bytes);
  std::vector<Binary> binaries;

  for (HMODULE module : modules) {
    MODULEINFO info{};
    if (module == nullptr || K32GetModuleInformation(GetCurrentProcess(), module, &info, sizeof info) == 0) {
      continue;
    }

    const auto start = reinterpret_cast<Address>(module);
    binaries.push_back({win32::pathOf(module).generic_string(), {start, start + info.SizeOfImage}, start});
  }
  return binaries;
}

// Windows does not count them. An address that no known library has still makes the list be read again.
LoaderCounts loaderCounts() {
  return {};
}

void* pythonSymbol(const char* name) {
  constexpr int kLastMinor = 30;
  for (int minor = 0; minor <= kLastMinor; ++minor) {
    for (const char* ending : {"", "t"}) {
      const SharedLibrary python(fmt::format("python3{}{}.dll", minor, ending),
                                 SharedLibrary::If::AlreadyLoaded);
      if (python.handle() != nullptr) return python.find<void>(name);
    }
  }
  return nullptr;
}

AddressRange extentOfSymbol(void* /*symbol*/) {
  return {};
}

std::optional<std::uint32_t> threadIdOfPython(std::uint64_t ident) {
  return static_cast<std::uint32_t>(ident);
}

std::string nameOfThread(std::uint32_t id) {
  static auto* const describe =
      SharedLibrary("kernel32.dll").find<HRESULT WINAPI(HANDLE, PWSTR*)>("GetThreadDescription");
  PWSTR text = nullptr;
  if (describe == nullptr || describe(threadToAsk(id).get(), &text) < 0) return {};
  std::string name = win32::narrow(text);
  LocalFree(text);
  return name;
}

// Only event tracing tells, which needs a privilege.
std::optional<Nanos> timeWithoutCore(std::uint32_t /*thread*/) {
  return std::nullopt;
}

std::optional<std::uint32_t> allowedCores() {
  return std::nullopt;
}

std::optional<ThreadState> ThreadProbe::look(AddressRange /*gil*/) {
  // A thread that only wakes to ask for the GIL runs fewer between two looks.
  constexpr std::uint64_t kFewestCycles = 200'000;
  ULONG64 cycles = 0;
  if (QueryThreadCycleTime(threadToAsk(id_).get(), &cycles) == 0) return ThreadState::Running;
  return cycles - std::exchange(remembered_, cycles) >= kFewestCycles ? std::optional(ThreadState::Running)
                                                                      : std::nullopt;
}

}  // namespace overlapse::tracer
