#include "core/trace/capture.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"

namespace overlapse {

std::string captureLabel(const Capture& capture) {
  if (capture.file.empty() || capture.file == capture.title) return printable(capture.title);
  return printable(capture.title.empty() ? capture.file : capture.file + " · " + capture.title);
}

Interval stretchOf(Interval run, std::optional<Nanos> from, std::optional<Nanos> to) {
  const Interval after{from.value_or(Nanos{}), std::min(to.value_or(run.length()), run.length())};
  if (from && to && *to <= *from) throw InputError("--to has to be later than --from.");
  if (after.end <= after.start) {
    throw InputError(
        fmt::format("There is nothing in that stretch: this run lasts {}.", formatDuration(run.length())));
  }
  return {run.start + after.start, run.start + after.end};
}

std::string stretchLabel(const HeldStretch& held) {
  const auto shown = [&](Nanos instant) {
    return formatOffset(instant - held.whole.start, held.time.end - held.whole.start,
                        std::max(held.time.length() / 100, Nanos(1)));
  };
  return fmt::format("{} to {}", shown(held.time.start), shown(held.time.end));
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
