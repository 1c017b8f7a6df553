#pragma once

#include <vector>

#include "core/trace/records.h"

namespace overlapse {

/// Cuts the records of one runner process apart at the marks between its points. There is at least one piece.
/// What the GPU did goes with the call that asked for it, whatever the two clocks say.
std::vector<Records> splitIntoPoints(Records records);

}  // namespace overlapse
