#include "kernels/tracer/exports/entry_points.h"

#include <exception>
#include <string>

#include "core/trace/cupti_release.h"
#include "kernels/tracer/cupti_library.h"
#include "kernels/tracer/tracing.h"

using overlapse::tracer::cupti;
using overlapse::tracer::startOnce;

int InitializeInjection() {
  return overlapse::tracer::startWithCuda() ? 1 : 0;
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
    return overlapse::releaseOfCupti(cupti().version);
  } catch (const std::exception& error) {
    static const std::string kept = error.what();
    *obstacle = kept.c_str();
    return 0;
  }
}
