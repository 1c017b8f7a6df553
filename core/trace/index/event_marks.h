#pragma once

#include <optional>

#include "core/trace/records.h"

namespace overlapse {

struct Trace;
class CallIndex;

/// An event record, a write of a value, a wait for either, or a host function, as an instant on its stream.
///
/// Timestamps on the GPU would add dependencies of their own, so the instant is worked out from stream
/// order: a record sits where the work issued before it had ended, a wait where its event had too.
struct EventMark {
  struct Source {
    StreamId stream{};
    Nanos time{};
  };

  StreamId stream{};
  Row sync = 0;
  Row call = 0;
  /// When the stream came to it. A wait that held the stream up lies later than this.
  Nanos reached{};
  /// For a wait, the record that it waited for.
  std::optional<Source> source;
};

/// Needs the operations of `trace` in lanes and joined to their calls.
Spans<EventMark> placeEventMarks(const Trace& trace, CallIndex& calls);

}  // namespace overlapse
