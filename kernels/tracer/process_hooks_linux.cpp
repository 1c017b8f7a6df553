#include <cstdlib>

#include <pthread.h>

#include "core/base/error.h"
#include "kernels/tracer/process_hooks.h"

namespace overlapse::tracer {

void runBeforeExit(void (*lastWork)()) {
  if (std::atexit(lastWork) != 0) throw RunError("Cannot register an exit handler.");
}

void runAroundFork(void (*before)(), void (*inParent)(), void (*inChild)()) {
  if (pthread_atfork(before, inParent, inChild) != 0) throw RunError("Cannot register a fork handler.");
}

}  // namespace overlapse::tracer
