#include <array>
#include <mutex>

#include "core/base/win32.h"
#include "core/symbols/binary.h"

// It needs windows.h before it.
#include <dbghelp.h>

namespace overlapse::symbols {
namespace {

/// DbgHelp works for one process, and takes any value for one that does not exist.
HANDLE noProcess() {
  static int place = 0;
  return &place;
}

Locations locationsOf(DWORD64 address, bool withLines) {
  struct {
    SYMBOL_INFOW info{.SizeOfStruct = sizeof(SYMBOL_INFOW), .MaxNameLen = MAX_SYM_NAME};
    std::array<wchar_t, MAX_SYM_NAME> restOfName{};
  } symbol;
  DWORD64 distance = 0;
  // Without a .pdb file it gives the nearest exported function, which can be far from the real one.
  constexpr DWORD64 kLargestExport = 512;
  if (SymFromAddrW(noProcess(), address, &distance, &symbol.info) == 0 ||
      ((symbol.info.Flags & SYMFLAG_EXPORT) != 0 && distance > kLargestExport)) {
    return {};
  }
  Location location{win32::narrow(std::data(symbol.info.Name))};
  IMAGEHLP_LINEW64 line{.SizeOfStruct = sizeof line};
  if (DWORD column = 0; withLines && SymGetLineFromAddrW64(noProcess(), address, &column, &line) != 0) {
    location.file = win32::narrow(line.FileName);
    location.line = line.LineNumber;
  }
  return {location};
}

}  // namespace

std::vector<Locations> lookUp(const fs::path& binary, std::span<const std::uint64_t> addresses,
                              bool withLines) {
  constexpr DWORD64 kBase = 0x1'0000'0000;
  static std::mutex oneAtATime;
  const std::scoped_lock lock(oneAtATime);
  std::vector<Locations> found(addresses.size());
  SymSetOptions(SYMOPT_UNDNAME | SYMOPT_LOAD_LINES | SYMOPT_FAIL_CRITICAL_ERRORS | SYMOPT_NO_PROMPTS);
  if (SymInitializeW(noProcess(), binary.parent_path().c_str(), FALSE) == 0) return found;
  if (SymLoadModuleExW(noProcess(), nullptr, binary.c_str(), nullptr, kBase, 0, nullptr, 0) != 0) {
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      found[i] = locationsOf(kBase + addresses[i], withLines);
    }
  }
  SymCleanup(noProcess());
  return found;
}

MachineCode machineCodeOf(const fs::path& /*binary*/) {
  return {};
}

}  // namespace overlapse::symbols
