#pragma once

#include "kernels/tracer/cupti_headers.h"

namespace overlapse::tracer {

/// A function's versions, and its form for per-thread default streams, begin with the same arguments.
template <typename Parameters>
const Parameters& argumentsOf(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

inline bool launchesKernel(CUpti_CallbackId ofDriver) {
  return ofDriver == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
         ofDriver == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz ||
         ofDriver == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
         ofDriver == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz;
}

/// For the end of a call of the driver.
inline CUresult resultOf(const CUpti_CallbackData& call) {
  const auto* result = static_cast<const CUresult*>(call.functionReturnValue);
  return result == nullptr ? CUDA_SUCCESS : *result;
}

inline bool succeeded(const CUpti_CallbackData& call) {
  return resultOf(call) == CUDA_SUCCESS;
}

}  // namespace overlapse::tracer
