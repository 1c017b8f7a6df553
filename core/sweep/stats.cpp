#include "core/sweep/stats.h"

namespace overlapse {

Stats::Stats(const Capture& capture, std::optional<std::size_t> number,
             const std::optional<std::string>& range, const Watch& watch)
    : whole(&capture),
      answer(answerOf(capture, watch)),
      index(pointNumbered(capture, number)),
      point(pointOf(capture, index)),
      report(reportOn(point, judgedPart(point, range))),
      overview(capture.isSweep() && !number && !range) {}

}  // namespace overlapse
