#pragma once

#include <functional>
#include <string>

#include "core/import/unpack.h"

namespace overlapse::import {

/// Takes a Chrome trace apart as it is read, so that it is never in memory as a whole. `take` gets its events
/// as JSON arrays of just over `sliceBytes`. The result is the document without those: it has the last
/// events.
///
/// Throws Unreadable, with the line, for the faults that real files have, as simdjson does not say where they
/// are.
std::string sliceEvents(const Pieces& text, const std::function<void(std::string events)>& take,
                        std::size_t sliceBytes = kMiB);

}  // namespace overlapse::import
