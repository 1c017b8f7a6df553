#pragma once

namespace overlapse::tracer {

/// Has `lastWork` run when the program exits, while its other threads and CUDA still work. It may run more
/// than once.
void runBeforeExit(void (*lastWork)());

}  // namespace overlapse::tracer
