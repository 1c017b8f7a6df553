#pragma once

#include <cstdint>

#include "core/base/interval.h"
#include "kernels/tracer/cupti_headers.h"

namespace overlapse::tracer {

/// CUPTI's functions. They are found at run time: a program can bring a CUPTI that is too old for our
/// records, and on Windows the name of the DLL changes with each release.
struct Cupti {
  /// As cuptiGetVersion gives it.
  std::uint32_t version = 0;

  decltype(cuptiActivityDisable)* activityDisable = nullptr;
  decltype(cuptiActivityEnable)* activityEnable = nullptr;
  decltype(cuptiActivityEnableAndDump)* activityEnableAndDump = nullptr;
  decltype(cuptiActivityEnableDeviceGraph)* activityEnableDeviceGraph = nullptr;
  decltype(cuptiActivityFlushAll)* activityFlushAll = nullptr;
  decltype(cuptiActivityGetNextRecord)* activityGetNextRecord = nullptr;
  decltype(cuptiActivityGetNumDroppedRecords)* activityGetNumDroppedRecords = nullptr;
  decltype(cuptiActivityRegisterCallbacks)* activityRegisterCallbacks = nullptr;
  decltype(cuptiActivitySetAttribute)* activitySetAttribute = nullptr;
  decltype(cuptiEnableCallback)* enableCallback = nullptr;
  decltype(cuptiGetCallbackName)* getCallbackName = nullptr;
  decltype(cuptiGetGraphNodeId)* getGraphNodeId = nullptr;
  decltype(cuptiGetResultString)* getResultString = nullptr;
  decltype(cuptiGetStreamIdEx)* getStreamIdEx = nullptr;
  decltype(cuptiGetTimestamp)* getTimestamp = nullptr;
  decltype(cuptiSetThreadIdType)* setThreadIdType = nullptr;
  decltype(cuptiSubscribe)* subscribe = nullptr;
  decltype(cuptiUnsubscribe)* unsubscribe = nullptr;
};

/// The one that suits the driver best. Throws RunError, naming those that do not suit.
const Cupti& cupti();

/// On the clock of CUPTI's records. Asking starts neither CUPTI nor CUDA.
Nanos cuptiTime();

}  // namespace overlapse::tracer
