#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/files.h"

namespace overlapse::symbols {

/// What is unknown is empty, or 0.
struct Location {
  /// As the binary has it, which can be mangled.
  std::string function;
  std::string file;
  std::uint32_t line = 0;
};

/// The function that has an address, and then each that was inlined there. Empty if nothing is known.
using Locations = std::vector<Location>;

/// For each of the ascending addresses of a program or library. It reads files and lines only `withLines`,
/// and never asks a server.
std::vector<Locations> lookUp(const fs::path& binary, std::span<const std::uint64_t> addresses,
                              bool withLines);

/// The instructions of a program or library, with what its symbols say of them.
struct MachineCode {
  struct Function {
    std::string_view symbol;
    std::uint64_t size = 0;
  };

  /// As many of those as there are.
  [[nodiscard]] std::string_view bytesAt(std::uint64_t address, std::uint64_t size) const {
    const auto next = sections.upper_bound(address);
    if (next == sections.begin()) return {};
    const auto& [start, bytes] = *std::prev(next);
    return bytes.substr(std::min<std::uint64_t>(address - start, bytes.size()), size);
  }

  // By address.
  std::map<std::uint64_t, std::string_view> sections;
  std::map<std::uint64_t, Function> functions;
  /// The pointers that the loader sets to functions.
  std::map<std::uint64_t, std::string_view> imports;
  /// All text lies in it.
  std::shared_ptr<void> file;
};

/// Empty unless it is an ELF file for x86-64.
MachineCode machineCodeOf(const fs::path& binary);

}  // namespace overlapse::symbols
