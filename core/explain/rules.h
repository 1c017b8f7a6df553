#pragma once

#include "core/explain/model.h"

// They append to `waits`, for the operations that `judged` marks by row.
namespace overlapse::explain {

/// The calls that kept a thread from issuing more work.
void addBlockingCalls(const Model& model, const std::vector<bool>& judged, std::vector<Wait>& waits);

/// For each operation, the time from when its stream was free until it started. `blocked` is what the calls
/// above cover.
void addWaitsOfOperations(const Model& model, const std::vector<bool>& judged, const IntervalUnion& blocked,
                          std::vector<Wait>& waits, const Watch& watch);

}  // namespace overlapse::explain
