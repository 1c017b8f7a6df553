#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "core/base/files.h"
#include "core/base/interval.h"

namespace overlapse::runner {

/// Runs scenario files one after another in this process, and reports on each. Once `budget` has passed, it
/// begins no further one.
void runPoints(std::span<const fs::path> files, std::optional<Nanos> budget,
               std::chrono::steady_clock::time_point enteredMain);

}  // namespace overlapse::runner
