#pragma once

#include "core/compare/classes.h"
#include "core/sweep/plot.h"

namespace overlapse {

/// The plots that both have, each as one. B's lines are dashed, and its bars stand under A's. A mark keeps
/// its point only in A.
std::vector<Plot> overlaid(const Both<const std::vector<Plot>*>& plots);

}  // namespace overlapse
