#pragma once

#include "core/trace/index/lanes.h"
#include "core/trace/records.h"

namespace overlapse {

struct Trace;

/// A time in which a thread was in one frame.
struct FrameSpan {
  ThreadId thread{};
  /// It has that frame on top.
  StackId stack = StackId::None;
  NameId name{};
  /// Only for a site. A whole frame counts as running.
  ThreadState state = ThreadState::Running;
};

/// Where each thread was over time, from its samples and the stacks of its calls. Between two calls with no
/// sample, it counts as in the frames that both have.
struct FlameChart {
  /// Nested, without the frames of the platform that tell nothing.
  Spans<FrameSpan> frames;
  Lanes frameLanes;
  /// The chart folded into one lane: the site alone.
  Spans<FrameSpan> sites;
  Lanes siteLanes;
};

/// What a frame is called in the chart, and as a site.
struct FrameNames {
  NameId function{};
  NameId site{};
};

/// By FrameId. It adds the names to the records. Native frames of the platform get none, unless a sample has
/// them.
Table<FrameId, FrameNames> nameFrames(Records& records);

FlameChart flameChartOf(const Trace& trace);

/// The operations that were issued within a span of the chart.
std::vector<Row> operationsIssuedIn(const Trace& trace, Interval time, const FrameSpan& span);

}  // namespace overlapse
