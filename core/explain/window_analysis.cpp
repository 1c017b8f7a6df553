#include "core/explain/window_analysis.h"

namespace overlapse::explain {

WindowAnalysis::WindowAnalysis(const PartModel& whole, const schedule::Window& window)
    : model(whole, window),
      smallCopies(model),
      slices(model),
      waits(waitsOfCalls(model, smallCopies)),
      groups(model, waits),
      host(model, waits) {
  addWaitsOfOperations(model, smallCopies, slices, host, waits);
  const Part& part = whole.part();
  for (Wait& wait : waits) {
    wait.time = wait.time.clippedTo(part.window);
    if (part.occurrences.empty()) continue;
    const auto occurrence = std::ranges::upper_bound(part.occurrences, whole.trace().issuedAt(wait.operation),
                                                     {}, &Interval::end);
    if (occurrence != part.occurrences.end()) wait.time = wait.time.clippedTo(*occurrence);
  }
  std::erase_if(waits, [](const Wait& wait) { return wait.time.length() == Nanos{}; });
}

schedule::Edited WindowAnalysis::with(Remedies remedies) const {
  schedule::Edited edited(model.graph());
  for (std::size_t i = 0; i < kRemedyCount; ++i) {
    if (remedies[i]) applyRemedy(static_cast<Remedy>(i), *this, edited);
  }
  return edited;
}

}  // namespace overlapse::explain
