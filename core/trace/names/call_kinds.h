#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/trace/records.h"

// All that Overlapse reads from the name of a call. A call of AMD's HIP counts as its CUDA twin.
namespace overlapse {

enum class CallKind : std::uint8_t {
  Other,
  DeviceSync,
  StreamSync,
  EventSync,
  /// Asks whether work has ended, without waiting for it.
  Query,
  /// Waits for the device before it acts.
  Release,
  /// Or frees without being made to wait for the device.
  Allocate,
  StartUp,
  /// Loads or links device code at once.
  LoadModule,
  LoadLibrary,
  /// The runtime's own, just before a kernel's first launch.
  LookUpKernel,
  CreateEvent,
  RecordEvent,
  WaitForEvent,
  /// Makes a stream wait for a value in memory or an external semaphore, or a whole context for an event.
  WaitForSignal,
  /// Has a stream write a value, or records an event for a whole context.
  Signal,
  DestroyEvent,
  LaunchGraph,
  BeginCapture,
  InstantiateGraph,
  /// Its kernel starts only when all its blocks fit at once.
  LaunchCooperative,
  /// Puts a function into a stream, which the driver's own thread runs.
  LaunchHostFunction,
  /// Without Async.
  BlockingCopy,
  /// Without Async. It still blocks only on pinned and managed memory.
  Memset,
};

CallKind callKindOf(std::string_view name);

/// "Memcpy" for cudaMemcpy, cuMemcpy and hipMemcpy. Any other name comes back as it is.
std::string_view withoutApiPrefix(std::string_view name);

inline bool isApiCall(std::string_view name) {
  return withoutApiPrefix(name).size() < name.size();
}

bool isHipCall(std::string_view name);

/// Whether it only asks for or sets a small piece of state, as cudaGetDevice does. Frameworks make several
/// such calls for each launch.
bool tellsNothing(std::string_view name);
/// Whether it can issue, order or wait for work, or take long, so that a finding can be about its line.
bool deservesStack(std::string_view name);

/// Whether its whole purpose is to block the host.
constexpr bool isHostSync(CallKind kind) {
  return kind == CallKind::DeviceSync || kind == CallKind::StreamSync || kind == CallKind::EventSync;
}

constexpr bool makesStreamWait(CallKind kind) {
  return kind == CallKind::WaitForEvent || kind == CallKind::WaitForSignal;
}

/// Whether it puts something into a stream that takes part in the order of work, and is no operation.
constexpr bool marksStream(CallKind kind) {
  return makesStreamWait(kind) || kind == CallKind::RecordEvent || kind == CallKind::Signal ||
         kind == CallKind::LaunchHostFunction;
}

/// What another tool's record of such a call is about. None has records of values.
std::optional<SyncKind> syncKindOf(CallKind kind);

/// "cudaLaunchKernel_v7000" is cudaLaunchKernel to everyone who calls it.
std::string_view callNameWithoutVersion(std::string_view name);

}  // namespace overlapse
