#pragma once

#include <optional>

#include "core/trace/index/lanes.h"

// Which time a sample stands for.
namespace overlapse {

struct Trace;

/// A sample that was seen only at its end says nothing of the other side of a call. This fits each such
/// sample between the calls around it, after which it is like any other. Calls and samples must be in their
/// lanes.
void fitSamplesBetweenCalls(Trace& trace);

/// The samples that tell what held up a thread's next call in that time: its own, or those of the thread that
/// made the call before, if it only stood by for that one.
Lane samplesOfPause(const Trace& trace, ThreadId thread, std::optional<ThreadId> before, Interval time);

}  // namespace overlapse
