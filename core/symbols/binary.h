#pragma once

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

}  // namespace overlapse::symbols
