#pragma once

#include "core/schedule/edits.h"
#include "core/schedule/simulator.h"

namespace overlapse::schedule {

/// Records with the names, shapes, streams and threads of a trace, and nothing that takes time.
Records tablesOf(const Trace& trace);

/// Adds the calls and the judged operations of a window at their simulated times, less `shift`.
void addPredicted(const Edited& edited, const Simulated& simulated, Nanos shift, Records& records);

}  // namespace overlapse::schedule
