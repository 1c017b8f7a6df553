#include "kernels/tracer/cupti_control.h"

#include <array>
#include <atomic>
#include <cstdint>

#include <fmt/core.h>

#include "core/base/error.h"

namespace overlapse::tracer {
namespace {

constexpr std::array kDescriptions{CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT,
                                   CUPTI_ACTIVITY_KIND_STREAM};

// KERNEL, unlike CONCURRENT_KERNEL, would serialise the very kernels whose overlap is in question.
constexpr std::array kActivities{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                 CUPTI_ACTIVITY_KIND_MEMCPY,
                                 CUPTI_ACTIVITY_KIND_MEMCPY2,
                                 CUPTI_ACTIVITY_KIND_MEMSET,
                                 CUPTI_ACTIVITY_KIND_RUNTIME,
                                 CUPTI_ACTIVITY_KIND_DRIVER,
                                 CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
                                 CUPTI_ACTIVITY_KIND_CUDA_EVENT,
                                 CUPTI_ACTIVITY_KIND_OVERHEAD,

                                 CUPTI_ACTIVITY_KIND_MEMORY2};

void check(CUptiResult status, std::string_view call) {
  if (status == CUPTI_SUCCESS) return;
  if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw RunError("Another profiler holds CUPTI, which serves one at a time. Run without it.");
  }
  const char* text = "an unknown error";
  cupti().getResultString(status, &text);
  throw RunError(fmt::format("{} failed with {}.", call, text));
}

}  // namespace

void claimCupti(CUpti_BuffersCallbackRequestFunc takeBuffer,
                CUpti_BuffersCallbackCompleteFunc consumeBuffer) {
  // No callback is wanted. Subscribing is how profilers in one process learn of each other.
  CUpti_SubscriberHandle subscriber = nullptr;
  check(cupti().subscribe(
            &subscriber, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr),
        "cuptiSubscribe");
  check(cupti().setThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "cuptiSetThreadIdType");
  std::uint8_t zeroed = 1;
  std::size_t size = sizeof zeroed;
  check(cupti().activitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed),
        "cuptiActivitySetAttribute");
  check(cupti().activityRegisterCallbacks(takeBuffer, consumeBuffer), "cuptiActivityRegisterCallbacks");
  for (const CUpti_ActivityKind kind : kDescriptions) {
    check(cupti().activityEnable(kind), "cuptiActivityEnable");
  }
}

void setRecording(bool on) {
  static std::atomic<bool> recording = false;
  if (recording.exchange(on) == on) return;
  for (const CUpti_ActivityKind kind : kActivities) {
    check(on ? cupti().activityEnable(kind) : cupti().activityDisable(kind),
          on ? "cuptiActivityEnable" : "cuptiActivityDisable");
  }
  // The runtime asks this at every launch, which would double the calls recorded and tell nothing.
  if (on) cupti().activityEnableDriverApi(CUPTI_DRIVER_TRACE_CBID_cuKernelGetName, 0);
}

}  // namespace overlapse::tracer
