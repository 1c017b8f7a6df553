#pragma once

#include <optional>
#include <vector>

#include "core/analysis/overlap.h"
#include "core/analysis/summary.h"

namespace overlapse {

/// The figures that `stats`, the window and the exports all show for a part.
struct Report {
  /// Null if nothing was traced.
  std::shared_ptr<const Part> part;
  std::vector<DeviceStats> devices;
  EventSummary events;
  Timing timing;
  /// The capture's own, and one for dropped records; the gravest first.
  std::vector<Note> notes;
};

Report reportOn(const Capture& capture, std::optional<Part> part);

}  // namespace overlapse
