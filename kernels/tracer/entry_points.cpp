#include "kernels/tracer/entry_points.h"

#include <cstdint>

#include <cupti.h>

#include "kernels/tracer/session.h"

// CUPTI exports this for injection libraries, and declares it in no header.
extern "C" CUptiResult cuptiNvtxInitialize2(void* exportTable);

int InitializeInjection() {
  return overlapse::tracer::startOnce() ? 1 : 0;
}

int InitializeInjectionNvtx2(void* exportTable) {
  return overlapse::tracer::startOnce() && cuptiNvtxInitialize2(exportTable) == CUPTI_SUCCESS ? 1 : 0;
}

void overlapseFlush() {
  cuptiActivityFlushAll(0);
}

void overlapseFinish() {
  overlapse::tracer::finishOnce();
}

int overlapseCuptiRelease() {
  // cupti_version.h: 26 is CUDA 12.8, 27 and 28 are 12.9, and from 13.0 on the digits are xxyyzz.
  std::uint32_t version = 0;
  cuptiGetVersion(&version);
  if (version >= 130000) return static_cast<int>((version / 10000 * 1000) + (version / 100 % 100 * 10));
  if (version >= 26) return version == 26 ? 12080 : 12090;
  return 12000;
}
