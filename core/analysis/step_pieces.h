#pragma once

#include "core/statistics/steps.h"

namespace overlapse {

/// One of the main parts of a step, such as the backward pass, with its times in all steps together.
struct StepPiece {
  /// What a library or a range calls it. Empty for a line of the loop, and for the rest.
  std::string name;
  /// The line that most of it comes from. None for a range, and for the rest.
  StackId line = StackId::None;
  /// With one of its operations running. Where those of two pieces overlap, the earlier one has the time.
  Nanos gpu{};
  /// While the host issued those steps: its own time in the piece, and that in calls that waited for the GPU.
  Nanos host{};
  Nanos waiting{};
};

/// Of the process that has the steps, in the order in which they come on the GPU, after those that are only
/// on the host. `part` is some of the steps. Empty if there is only one.
///
/// A piece is what a library's knowledge names, else a range, else a line of the loop's body or, where one
/// line has most of the step, of what that calls.
std::vector<StepPiece> piecesOfSteps(const Part& part, const Steps& steps);

}  // namespace overlapse
