#pragma once

#include <string>

#include "core/storage/json.h"
#include "core/sweep/answer.h"

namespace overlapse {

/// The axes, and each point with its figures.
Json sweepJson(const Capture& capture, const Answer& answer);

// docs/formats.md lists the columns.
std::string pointsCsv(const Capture& capture, const Answer& answer);
std::string plotsCsv(const Answer& answer);

}  // namespace overlapse
