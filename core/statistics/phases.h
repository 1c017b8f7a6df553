#pragma once

#include "core/statistics/steps.h"

namespace overlapse {

/// What a run did outside the steady steps of one of its loops. With those steps, the six add up to the run.
struct Phases {
  /// Until the program first comes to the code of a loop, or to other work on the GPU.
  Nanos startUp{};
  /// From there to the steady steps: compiling, loading, autotuning and the steps that are warm-up.
  Nanos firstTime{};
  /// Before the steady steps too, and neither of those, as in a recording that begins in the middle of a run.
  Nanos otherWork{};
  /// The steady steps of other loops before these, and all that these pause for.
  Nanos loopsBefore{};
  Nanos loopsBetween{};
  Nanos after{};
};

/// Whether the recording has the program's start: it starts CUDA, loads or allocates before that instant.
bool setsUpBefore(const Trace& trace, Nanos instant);

/// `steps` is one of the `loops`, which were found in `part`.
Phases phasesOf(const Part& part, std::span<const Steps> loops, const Steps& steps);

}  // namespace overlapse
