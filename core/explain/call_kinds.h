#pragma once

#include <cstdint>
#include <string_view>

namespace overlapse {

/// What a call of the runtime or the driver is for, as far as that bears on waiting.
enum class CallKind : std::uint8_t {
  Other,
  Sync,
  /// Asks whether work has ended, without waiting for it.
  Query,
  /// Waits for the device before it acts.
  Release,
  Allocate,
  StartUp,
  LoadLibrary,
  /// The runtime's own, just before a kernel's first launch.
  LookUpKernel,
  WaitForEvent,
  LaunchGraph,
  /// A copy or a memset without Async.
  BlockingTransfer,
};

CallKind callKindOf(std::string_view name);

}  // namespace overlapse
