#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/units.h"
#include "core/base/watch.h"

namespace overlapse::import {

/// Of text or a database in memory, unpacked. It is just under what simdjson can index.
inline constexpr std::uint64_t kMaxTextBytes = 4000 * kMiB;

inline constexpr std::string_view kGzipSignature = "\x1f\x8b";
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Each call gives the next piece of a text, which is valid until the next call, and empty at the end.
using Pieces = std::function<std::string_view()>;

/// What one or several gzip members hold. Throws Unreadable, also as soon as they unpack beyond any
/// real trace. `packed` and `watch` must outlive the result.
Pieces gunzipInPieces(std::string_view packed, const Watch& watch);

/// The same in one piece, which may end once it has `enough` bytes.
std::string gunzip(std::string_view packed, const Watch& watch, std::size_t enough = std::string::npos);

/// Skips white space. Throws Unreadable.
void appendFromBase64(std::string_view text, std::string& bytes);

}  // namespace overlapse::import
