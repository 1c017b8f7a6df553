#pragma once

#include "core/scenario/schedule.h"

namespace overlapse {

/// Names the first kernel that could run for so long on this GPU that the display's watchdog ends it. The
/// estimate errs on the slow side.
std::optional<std::string> watchdogWarning(const Schedule& schedule, const Capacity& capacity);

}  // namespace overlapse
