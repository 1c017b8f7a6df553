#pragma once

#include "core/base/files.h"
#include "core/storage/runner_messages/machine.h"

namespace overlapse::runner {

/// Lists the GPUs and measures the limits of one, if one is named. That loads every kernel, so it needs a
/// process of its own. Throws NoGpuError with what is missing, and InputError if there is no such device.
Machine surveyMachine(std::optional<int> device, const fs::path& tracer);

}  // namespace overlapse::runner
