#pragma once

#include "core/explain/blocking_groups.h"
#include "core/explain/rules.h"
#include "core/schedule/edits.h"

namespace overlapse::explain {

/// The waits of one window, and all that the edits for their remedies need. For one thread.
class WindowAnalysis {
public:
  WindowAnalysis(const PartModel& whole, const schedule::Window& window);
  // Its members point to each other.
  WindowAnalysis(const WindowAnalysis&) = delete;
  WindowAnalysis& operator=(const WindowAnalysis&) = delete;
  ~WindowAnalysis() = default;

  /// The graph with those fixes made.
  [[nodiscard]] schedule::Edited with(Remedies remedies) const;

  const Model model;
  const SmallCopies smallCopies;
  const TimeSlices slices;
  /// Those of calls first. They lie within the part.
  std::vector<Wait> waits;
  const BlockingGroups groups;
  const HostWork host;
};

/// Makes one fix in the graph: all that it would change.
void applyRemedy(Remedy remedy, const WindowAnalysis& analysis, schedule::Edited& edited);

}  // namespace overlapse::explain
