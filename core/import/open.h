#pragma once

#include "core/base/files.h"
#include "core/base/watch.h"
#include "core/trace/capture.h"

namespace overlapse {

/// Opens a capture, or imports another tool's trace, going by what is in the file and not by its name. The
/// file is only read. Throws InputError with what is wrong with it.
Capture openCapture(const fs::path& path, const Watch& watch = {});

/// Where a file may be either: it is a scenario unless it begins as a trace does, or is named as one and so
/// deserves a trace's diagnosis. Throws InputError if it cannot be read.
bool isScenarioFile(const fs::path& path);

}  // namespace overlapse
