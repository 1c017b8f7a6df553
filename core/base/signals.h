#pragma once

#include <stop_token>

// How a program of ours takes the signals that would end it. However it ends by one, its temporary files go
// first.
namespace overlapse {

/// Has a closed pipe or a limit on the size of files make the write fail, instead of killing the process.
void reportFailedWrites();

// Call at most one of these three, once.

/// Ends at Ctrl+C, SIGTERM or SIGHUP.
void endOnSignal();
/// Asks for a stop at the first of them, and ends at the second.
std::stop_token stopOnSignal();
/// After runAttached(): asks for a stop at Ctrl+C. One within the next second was still meant for the
/// program.
void stopOnLaterCtrlC(const std::stop_source& source);

}  // namespace overlapse
