#include <fmt/core.h>

#include "core/base/system.h"
#include "core/base/win32.h"
#include "core/run/host.h"

namespace overlapse {

void describeSystem(Platform& platform) {
  constexpr DWORD kFirstBuildOf11 = 22'000;
  // GetVersionEx would give the version that the program's manifest knows of.
  OSVERSIONINFOEXW version{.dwOSVersionInfoSize = sizeof version};
  const SharedLibrary system("ntdll.dll");
  system.find<LONG(OSVERSIONINFOEXW*)>("RtlGetVersion")(&version);
  std::string release =
      version.dwBuildNumber >= kFirstBuildOf11 ? "11" : std::to_string(version.dwMajorVersion);
  if (version.wProductType != VER_NT_WORKSTATION) release = "Server";
  platform.os = Os::Windows;
  platform.osVersion = fmt::format("Windows {}, build {}{}", release, version.dwBuildNumber,
                                   system.find<void()>("wine_get_version") == nullptr ? "" : ", under Wine");
}

std::optional<std::uint64_t> freeHostBytes() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  return GlobalMemoryStatusEx(&status) != 0 ? std::optional(status.ullAvailPhys) : std::nullopt;
}

fs::path userDataFolder() {
  return variable("APPDATA");
}

fs::path thisProgram() {
  return win32::pathOf(nullptr);
}

}  // namespace overlapse
