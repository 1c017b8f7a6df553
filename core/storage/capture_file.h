#pragma once

#include <cstdint>

#include "core/base/files.h"
#include "core/base/watch.h"
#include "core/trace/capture.h"

namespace overlapse {

/// About 11 GiB of memory. A larger file is refused before any of it is unpacked.
inline constexpr std::uint64_t kMaxCaptureRecords = 200'000'000;

/// A file that was cut off opens up to its last whole block, marked incomplete. A damaged, foreign, newer
/// or oversized one throws InputError.
Capture loadCapture(const fs::path& path, const Watch& watch = {});

/// Likewise, but without the runs, which makes it quick whatever the size.
Capture loadCaptureInfo(const fs::path& path);

/// Leaves a file that is already there untouched unless the new one is whole.
void saveCapture(const Capture& capture, const fs::path& path, const Watch& watch = {});

}  // namespace overlapse
