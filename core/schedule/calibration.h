#pragma once

#include "core/schedule/graph.h"

namespace overlapse::schedule {

/// Given the edges, gives each operation its resource, and sets each node's stall and work so that simulating
/// the network gives back the recorded ends. An operation that shared its resource gets less work than it
/// took.
void calibrate(Graph& graph);

}  // namespace overlapse::schedule
