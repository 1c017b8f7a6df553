#pragma once

namespace overlapse::tracer {

/// Has `lastWork` run when the program exits, while its other threads and CUDA still work. It may run more
/// than once.
void runBeforeExit(void (*lastWork)());

/// Has these run whenever the program forks, the last two before fork() returns.
void runAroundFork(void (*before)(), void (*inParent)(), void (*inChild)());

}  // namespace overlapse::tracer
