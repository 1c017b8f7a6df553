#include "core/commands/explaining.h"

#include <fmt/core.h>

#include "core/analysis/repeats.h"
#include "core/import/open.h"

namespace overlapse {

Explained explainFile(const fs::path& file, std::optional<std::size_t> point, const Scope& scope,
                      const Watch& watch) {
  const Capture whole = openCapture(file, watch);
  Capture capture = pointOf(whole, pointNumbered(whole, point));
  ScopedPart scoped = partInScope(capture, scope);
  if (!scoped.part) {
    throw InputError(
        fmt::format("{} was timed without the tracer, so it has no records to explain.", file.string()));
  }
  ProgramFindings findings = explainProgram(std::move(scoped), capture.platform, watch);
  return {std::move(capture), std::move(findings)};
}

}  // namespace overlapse
