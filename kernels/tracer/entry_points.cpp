#include "kernels/tracer/exports/entry_points.h"

#include <exception>
#include <string>

#include "core/trace/machine/cupti_release.h"
#include "kernels/tracer/cupti_library.h"
#include "kernels/tracer/nvtx_hooks.h"
#include "kernels/tracer/tracing.h"

using overlapse::tracer::cupti;

int InitializeInjection() {
  return overlapse::tracer::startWithCuda() ? 1 : 0;
}

int InitializeInjectionNvtx2(void* exportTable) {
  return overlapse::tracer::prepareOnce() && overlapse::tracer::hookNvtx(exportTable) ? 1 : 0;
}

int InitializeInjectionNvtxExtension(void* moduleInfo) {
  if (!overlapse::tracer::prepareOnce()) return 0;
  overlapse::tracer::hookNvtxExtension(moduleInfo);
  return 1;
}

void overlapseFlush() {
  overlapse::tracer::flushNow();
}

void overlapseFinish() {
  overlapse::tracer::finishOnce();
}

int overlapseBeginBlock() {
  return overlapse::tracer::beginBlock() ? 1 : 0;
}

void overlapseEndBlock() {
  overlapse::tracer::endBlock();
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
