#pragma once

namespace overlapse::tracer {

/// Starts tracing this process into a spool, until it exits. Says why on standard error if it cannot.
bool startOnce() noexcept;

}  // namespace overlapse::tracer
