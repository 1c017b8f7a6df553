#pragma once

#include "core/explain/fixes/remedy.h"
#include "core/trace/trace.h"

namespace overlapse::explain {

/// The innermost of the program's own ranges that a thread is in at that instant, or kNoRow. Libraries have
/// NVTX domains of their own. The program's is the default one, or else that of the outermost range.
Row innermostRange(const Trace& trace, ThreadId thread, Nanos instant);

/// Gives out PlaceIds. Threads share it.
class Places {
public:
  /// It must outlive this.
  explicit Places(const Trace& trace);

  /// Of a stack that the thread had at that instant.
  [[nodiscard]] PlaceId of(StackId stack, ThreadId thread, Nanos instant) const;
  [[nodiscard]] PlaceId ofCall(Row call) const {
    return of(trace_->calls.info[call].stack, trace_->calls.info[call].thread, trace_->calls.start[call]);
  }

private:
  const Trace* trace_;
  /// By NameId. Names that differ only in their numbers, as "step 7" and "step 8" do, are one place.
  std::vector<PlaceId> ofRange_;
};

}  // namespace overlapse::explain
