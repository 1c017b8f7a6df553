#pragma once

#include <string>

#include "core/answer/answer.h"
#include "core/formats/json.h"

namespace overlapse {

/// The table of a sweep's points, with the reason for each that did not run.
std::string pointsText(const Capture& capture, const Answer& answer);
/// Wrapped for a terminal.
std::string conclusionText(const Answer& answer);

/// The axes, and each point with its figures.
Json sweepJson(const Capture& capture, const Answer& answer);

// docs/formats.md lists the columns.
std::string pointsCsv(const Capture& capture, const Answer& answer);
std::string plotsCsv(const Answer& answer);

}  // namespace overlapse
