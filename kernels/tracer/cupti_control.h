#pragma once

#include "kernels/tracer/cupti_library.h"

// Switching CUPTI on and off. Failures throw RunError.
namespace overlapse::tracer {

/// Takes CUPTI for this tracer, and has it describe devices, contexts and streams from here on.
void claimCupti(CUpti_BuffersCallbackRequestFunc takeBuffer, CUpti_BuffersCallbackCompleteFunc consumeBuffer);

/// For all that happens in time: operations, calls and allocations. It does nothing if that is so
/// already.
void setRecording(bool on);

}  // namespace overlapse::tracer
