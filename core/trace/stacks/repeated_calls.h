#pragma once

#include <map>

#include "core/trace/index/lanes.h"

namespace overlapse {

struct Trace;

/// A line that calls one layer after the other has the same stacks for each, so nothing shows where one ends.
/// This takes a module or an operator to be called again where its last CUDA call is followed by its first. A
/// function that is nothing but a loop looks the same, which those two seldom are.
///
/// Returns the calls of that lane with which such a frame begins again, each with the stack that calls it.
std::map<Row, StackId> repeatedCallsIn(const Trace& trace, Lane lane);

}  // namespace overlapse
