#pragma once

#include <stop_token>

// What terminal.h needs of the system.
namespace overlapse::cli {

/// Has the console take UTF-8 and escape sequences until the program ends.
void prepareConsole();

/// Whether standard error is a terminal.
bool showsProgress();

/// Stops at Ctrl+C or SIGTERM. A second one ends the program at once.
std::stop_token stopOnSignal();

}  // namespace overlapse::cli
