#pragma once

#include "core/trace/capture.h"

namespace overlapse {

/// The captures of a job's ranks as one, on one clock. Each has the name of its file, and one traced run of a
/// program, with one rank or several. Ranks that are missing, doubled, cut off or from another run are named
/// in its notes.
Capture joinRanks(std::vector<Capture> files, const Watch& watch = {});

}  // namespace overlapse
