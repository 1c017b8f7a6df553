#pragma once

#include <string>

#include "core/analysis/report.h"

namespace overlapse {

/// What `overlapse stats` prints. Both end in a newline.
std::string statsText(const Capture& capture, const Report& report);
std::string statsJson(const Capture& capture, const Report& report);

}  // namespace overlapse
