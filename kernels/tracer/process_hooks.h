#pragma once

namespace overlapse::tracer {

/// Has `lastWork` run when the program exits, while its other threads and CUDA still work. It may run more
/// than once.
void runBeforeExit(void (*lastWork)());

/// Has `first` run in each child that the program forks, before fork() returns there.
void runInForkedChild(void (*first)());

}  // namespace overlapse::tracer
