#pragma once

#include <string>

#include "core/analysis/report.h"
#include "core/sweep/answer.h"

namespace overlapse {

/// All that `overlapse stats` says of a capture.
struct Stats {
  /// `number` counts from 1. Throws InputError if there is no such point or range.
  Stats(const Capture& capture, std::optional<std::size_t> number, const std::optional<std::string>& range,
        const Watch& watch = {});

  const Capture* whole;
  Answer answer;
  std::size_t index;
  Capture point;
  Report report;
  /// Whether it is a sweep of which no part was asked for.
  bool overview;
};

}  // namespace overlapse
