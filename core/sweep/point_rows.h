#pragma once

#include "core/base/text_table.h"
#include "core/sweep/answer.h"

namespace overlapse {

/// A row for each point of a sweep. Where one did not run, a last column has the reasons.
TextTable pointRowsOf(const Capture& capture, const Answer& answer);

}  // namespace overlapse
