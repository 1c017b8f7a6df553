#pragma once

#include <string>
#include <string_view>

#include "core/base/units.h"
#include "core/base/watch.h"

namespace overlapse::import {

/// Of text or a database in memory, unpacked. It is just under what simdjson can index.
inline constexpr std::uint64_t kMaxTextBytes = 4000 * kMiB;

inline constexpr std::string_view kGzipSignature = "\x1f\x8b";

/// What one or several gzip members hold. Throws Unreadable, also as soon as they unpack beyond any
/// real trace.
std::string gunzip(std::string_view packed, const Watch& watch);

/// Skips white space. Throws Unreadable.
void appendFromBase64(std::string_view text, std::string& bytes);

}  // namespace overlapse::import
