#pragma once

#include <string_view>

#include "core/base/watch.h"

namespace overlapse::cli {

/// Shows progress on standard error if that is a terminal, and stops at Ctrl+C or SIGTERM. A second signal
/// ends the program at once. Call it before any thread is started.
Watch watchTerminal();

/// To standard output, after clearing the progress line. Throws RunError if it cannot be written.
void print(std::string_view text);

/// A line to standard error, likewise.
void tell(std::string_view text);

}  // namespace overlapse::cli
