#pragma once

namespace overlapse::tracer {

/// Starts tracing this process into a spool, until it exits. Says why on standard error if it cannot.
bool startOnce() noexcept;

/// Writes the last records and closes the spool.
void finishOnce() noexcept;

}  // namespace overlapse::tracer
