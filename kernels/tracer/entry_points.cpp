#include "kernels/tracer/exports/entry_points.h"

#include <exception>
#include <string>

#include "kernels/tracer/cupti_library.h"
#include "kernels/tracer/session.h"

using overlapse::tracer::cupti;
using overlapse::tracer::startOnce;

int InitializeInjection() {
  return startOnce() ? 1 : 0;
}

int InitializeInjectionNvtx2(void* exportTable) {
  return startOnce() && cupti().nvtxInitialize2(exportTable) == CUPTI_SUCCESS ? 1 : 0;
}

void overlapseFlush() {
  if (startOnce()) cupti().activityFlushAll(0);
}

void overlapseFinish() {
  overlapse::tracer::finishOnce();
}

int overlapseCuptiRelease(const char** obstacle) {
  try {
    return cupti().release;
  } catch (const std::exception& error) {
    static const std::string kept = error.what();
    *obstacle = kept.c_str();
    return 0;
  }
}
