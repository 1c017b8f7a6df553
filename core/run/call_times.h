#pragma once

#include <vector>

#include "core/scenario/scenario.h"
#include "core/storage/runner_messages/messages.h"

namespace overlapse {

/// Sorts the times that the runner sent by the steps that they are of.
std::vector<CallTimes> callTimesOf(const Scenario& scenario, const message::BatchTimes& measured);

}  // namespace overlapse
