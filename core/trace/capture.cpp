#include "core/trace/capture.h"

#include <algorithm>

#include <fmt/core.h>

namespace overlapse {

std::string captureLabel(const Capture& capture) {
  if (capture.file.empty() || capture.file == capture.title) return printable(capture.title);
  return printable(capture.title.empty() ? capture.file : capture.file + " · " + capture.title);
}

Capture pointOf(const Capture& capture, std::size_t point) {
  if (!capture.isSweep()) return capture;
  const SweepPoint& own = capture.points.at(point);
  Capture single{.title = fmt::format("{}: {}", capture.title, capture.grid.labelOf(point)),
                 .recordedAt = capture.recordedAt,
                 .platform = capture.platform,
                 .scenario = own.scenario,
                 .notes = capture.notes,
                 .complete = own.obstacle.empty(),
                 .file = capture.file};
  for (const Run& run : capture.runs) {
    if (run.point == point) single.runs.emplace_back(run).point = 0;
  }
  if (!own.obstacle.empty()) single.notes.push_back({Severity::Warning, "This point: " + own.obstacle});
  return single;
}

std::size_t pointNumbered(const Capture& capture, std::optional<std::size_t> number) {
  if (!number) {
    return capture.runs.empty() ? 0 : std::ranges::min_element(capture.runs, {}, &Run::point)->point;
  }
  if (*number >= 1 && *number <= capture.grid.size()) return *number - 1;
  throw InputError(
      capture.isSweep()
          ? fmt::format(
                "There is no point {}. This capture's go from 1 to {}, and `overlapse stats` lists them.",
                *number, capture.points.size())
          : fmt::format("There is no point {}. This capture is no sweep, so leave --point out.", *number));
}

}  // namespace overlapse
