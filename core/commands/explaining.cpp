#include "core/commands/explaining.h"

#include <fmt/core.h>

#include "core/analysis/repeats.h"
#include "core/import/open.h"

namespace overlapse {

Explained explainFile(const fs::path& file, std::optional<std::size_t> point,
                      const std::optional<std::string>& range, const Watch& watch) {
  const Capture whole = openCapture(file, watch);
  Capture capture = pointOf(whole, pointNumbered(whole, point));
  auto part = judgedPart(capture, range);
  if (!part) {
    throw InputError(
        fmt::format("{} was timed without the tracer, so it has no records to explain.", file.string()));
  }
  Explanation explanation =
      explainPart(std::make_shared<const Part>(std::move(*part)), capture.platform, watch);
  return {std::move(capture), std::move(explanation)};
}

}  // namespace overlapse
