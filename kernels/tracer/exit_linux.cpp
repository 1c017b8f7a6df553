#include <cstdlib>

#include "core/base/error.h"
#include "kernels/tracer/exit.h"

namespace overlapse::tracer {

void runBeforeExit(void (*lastWork)()) {
  if (std::atexit(lastWork) != 0) throw RunError("Cannot register an exit handler.");
}

}  // namespace overlapse::tracer
