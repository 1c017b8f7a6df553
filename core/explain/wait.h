#pragma once

#include "core/trace/trace.h"

namespace overlapse {

/// docs/causes.md has the mechanism, the evidence and the fix of each.
enum class Cause : std::uint8_t {
  GpuFull,
  LazyLoading,
  DefaultStream,
  EventWait,
  QueueAliasing,
  CopyEngine,
  PageableCopy,
  BlockingCopy,
  HostSync,
  ImplicitSync,
  LaunchBlocking,
  HostBound,
  SingleStream,
  DriverBatching,
  StartUp,
  SlowAllocation,
  Unexplained
};
template <>
inline constexpr auto kSpellings<Cause> =
    spellings("gpu-full", "lazy-loading", "default-stream", "event-wait", "queue-aliasing", "copy-engine",
              "pageable-copy", "blocking-copy", "host-sync", "implicit-sync", "launch-blocking", "host-bound",
              "single-stream", "driver-batching", "start-up", "slow-allocation", "unexplained");
inline constexpr std::size_t kCauseCount = kSpellings<Cause>.size();

enum class Confidence : std::uint8_t {
  Observed,  ///< The records show the mechanism.
  Inferred,  ///< They fit it, and nothing else explains the wait.
};
template <>
inline constexpr auto kSpellings<Confidence> = spellings("observed", "inferred");

/// What an SM has only so much of.
enum class Resource : std::uint8_t { Threads, Registers, SharedMemory, Blocks };
template <>
inline constexpr auto kSpellings<Resource> = spellings("threads", "registers", "shared memory", "blocks");

/// A time in which one cause kept an operation from running.
struct Wait {
  Interval time;
  Row operation = 0;
  /// An operation or a call; its row is kNoRow if none can be named.
  Item blocker{SpanKind::Operation, kNoRow};
  Cause cause = Cause::Unexplained;
  Confidence confidence = Confidence::Observed;
  /// For GpuFull.
  Resource limit = Resource::Threads;
  /// Whether it is the blocker's own time on its thread, in which the operation had not been issued.
  bool blocksHost = false;
};

}  // namespace overlapse
