#pragma once

#include <string>

#include "core/answer/stats.h"
#include "core/formats/json.h"

namespace overlapse {

Json toJson(const Stats& stats);

// Both end in a newline.
std::string statsText(const Stats& stats);
std::string statsJson(const Stats& stats);

}  // namespace overlapse
