#pragma once

#include <chrono>

#include "core/scenario/plan.h"

namespace overlapse::runner {

/// Does the plan's one launch from nothing, and reports each phase. With a warm-up it reports the same task
/// done again instead. No CUDA call may come before it.
void timeStartUp(const Scenario& scenario, const Plan& plan,
                 std::chrono::steady_clock::time_point enteredMain);

}  // namespace overlapse::runner
