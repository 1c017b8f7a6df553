#pragma once

#include "core/base/files.h"
#include "core/explain/explanation.h"

namespace overlapse {

struct Explained {
  /// The point that was explained.
  Capture capture;
  Explanation explanation;
};

/// `point` counts from 1. Throws InputError if there is no such point or range, or no timeline.
Explained explainFile(const fs::path& file, std::optional<std::size_t> point,
                      const std::optional<std::string>& range, const Watch& watch = {});

}  // namespace overlapse
