#include "core/sweep/stats.h"

namespace overlapse {

Stats::Stats(const Capture& capture, std::optional<std::size_t> number, const Scope& scope,
             const Watch& watch)
    : whole(&capture),
      answer(answerOf(capture, watch)),
      index(pointNumbered(capture, number)),
      point(pointOf(capture, index)),
      overview(capture.isSweep() && !number && !scope.narrows()) {
  ScopedPart scoped = partInScope(point, scope);
  steps = std::move(scoped.steps);
  if (scoped.stepsLead) steady = reportOn(point, steadyPart(*scoped.part, *steps));
  report = reportOn(point, std::move(scoped.part));
}

}  // namespace overlapse
