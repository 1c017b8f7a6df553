#pragma once

#include "core/schedule/graph.h"

namespace overlapse::schedule {

/// The calls and operations that the end of the window's work waited for, one after the other, the last
/// first. Making anything else faster gains nothing.
std::vector<Item> criticalPathOf(const Graph& graph);

}  // namespace overlapse::schedule
