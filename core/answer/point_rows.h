#pragma once

#include <string>
#include <vector>

#include "core/answer/answer.h"

namespace overlapse {

/// The table of a sweep's points as people read it.
struct PointRows {
  /// The headings, then a row for each point. Where a point did not run, a last column has the reasons.
  std::vector<std::vector<std::string>> cells;
  /// By column; the others hold numbers.
  std::vector<bool> holdsWords;
};

PointRows pointRowsOf(const Capture& capture, const Answer& answer);

}  // namespace overlapse
