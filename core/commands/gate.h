#pragma once

#include "core/commands/comparing.h"

namespace overlapse {

/// What `compare --fail-over` decides.
struct Gate {
  /// Exceeded if anything is too slow, and else BadInput if anything cannot be judged.
  ExitStatus status = ExitStatus::Done;
  std::vector<std::string> reasons;
};

/// It passes only if all is there on both sides, and B takes at most `percent` longer than A.
Gate gateOn(const Compared& compared, double percent);

}  // namespace overlapse
