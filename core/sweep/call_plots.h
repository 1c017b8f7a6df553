#pragma once

#include <functional>
#include <string>

#include "core/sweep/results.h"

// What the topics on timed calls have in common.
namespace overlapse::topic {

/// The calls with that role along the sweep, or as a bar for each point.
Plot callsByPoint(const Results& results, CallRole role, Plot plot);

/// The same along what `xOf` makes of each batch: a line's batches with the same x count together.
Plot callsByLevel(const Results& results, CallRole role, Plot plot,
                  const std::function<double(const CallTimes::Batch&)>& xOf);

Plot callHistogram(const Results& results, CallRole role, std::string key, std::string title);

/// The median and the slowest.
void addCallColumns(const Results& results, CallRole role, const std::string& key, const std::string& label,
                    Answer& answer);

}  // namespace overlapse::topic
