#pragma once

#include <string>
#include <string_view>

#include "core/base/files.h"

// The blocks of a capture without compression and checksums, so that a changed byte reaches the readers
// behind them. Each is its tag, its rows in two bytes, its size in two bytes, and its payload.
namespace overlapse::fuzz {

/// It leaves out blocks that are too large for that.
std::string plainBlocksOf(const fs::path& capture);

/// Writes them as a file in which every checksum is right.
void writeSealed(std::string_view plainBlocks, const fs::path& path);

}  // namespace overlapse::fuzz
