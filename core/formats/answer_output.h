#pragma once

#include <string>

#include "core/answer/answer.h"
#include "core/formats/json.h"

namespace overlapse {

/// The axes, and each point with its figures.
Json sweepJson(const Capture& capture, const Answer& answer);

// docs/formats.md lists the columns.
std::string pointsCsv(const Capture& capture, const Answer& answer);
std::string plotsCsv(const Answer& answer);

}  // namespace overlapse
