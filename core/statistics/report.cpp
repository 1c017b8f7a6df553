#include "core/statistics/report.h"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "core/base/units.h"

namespace overlapse {

Report reportOn(const Capture& capture, std::optional<Part> part) {
  return reportOn(capture, part ? std::make_shared<const Part>(std::move(*part)) : nullptr);
}

Report reportOn(const Capture& capture, std::shared_ptr<const Part> part) {
  Report report{.timing = timingOf(capture), .notes = capture.notes};
  if (part) {
    report.devices = overlapOf(*part);
    report.events = summariseEvents(*part);
    if (part->trace->ranks.makeAJob() && !part->issued.empty()) {
      for (const auto& [rank, times] : rankTimesOf(*part->trace, part->slices())) {
        for (const RankTimes& own : times) report.ranks[rank] += own;
      }
    }
    if (const auto dropped = part->trace->dropped; dropped > 0) {
      report.notes.push_back(
          {Severity::Warning,
           fmt::format("{} dropped at least {} or left them without times, so the timeline has gaps.",
                       capture.source.empty() ? "CUPTI" : "The profiler",
                       formatCount(dropped, "record", "records"))});
    }
  }
  std::ranges::stable_sort(report.notes, std::greater(), &Note::severity);
  report.part = std::move(part);
  return report;
}

}  // namespace overlapse
