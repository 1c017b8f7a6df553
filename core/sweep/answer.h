#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/watch.h"
#include "core/sweep/plot.h"
#include "core/trace/capture.h"

namespace overlapse {

/// What a scenario's measurements come to. All of it is worked out from the capture, so a user's scenario
/// gets the same treatment as a preset.
struct Answer {
  /// One figure for each point.
  struct Column {
    std::string key;
    std::string label;
    Unit unit = Unit::Count;
    std::vector<std::optional<double>> cells;

    /// With the unit: "untraced_median_ns".
    [[nodiscard]] std::string fullKey() const { return key + "_" + std::string(spell(unit)); }
  };

  /// The most important sentence first.
  std::vector<std::string> conclusion;
  std::vector<Column> table;
  /// The most telling first.
  std::vector<Plot> plots;
};

/// Empty for a capture that was not made from a scenario.
Answer answerOf(const Capture& capture, const Watch& watch = {});

/// Keeps only the plot with that key. Throws InputError if there is none, or without a key if there is no
/// plot at all.
void choosePlot(Answer& answer, const std::optional<std::string>& key);

}  // namespace overlapse
