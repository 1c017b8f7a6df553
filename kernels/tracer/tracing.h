#pragma once

// When the tracing of a process starts and ends. A child that was forked before CUDA started is a process of
// its own.
namespace overlapse::tracer {

/// Starts tracing this process into a spool, until it exits. Says why on standard error if it cannot.
bool startOnce() noexcept;
/// The same, for when CUDA starts. Only from then on does the tracer have a thread, since a program may fork
/// until then.
bool startWithCuda() noexcept;
/// Writes the last records and closes the spool.
void finishOnce() noexcept;

}  // namespace overlapse::tracer
