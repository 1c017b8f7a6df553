#pragma once

#include "core/explain/explanation.h"

namespace overlapse::explain {

/// Gives the finding of a straggler its rank, what that was doing, and the site of that. The explanation has
/// to have its waits.
void followToLateRank(Finding& finding, const Explanation& explanation);

}  // namespace overlapse::explain
