#pragma once

#include <functional>
#include <span>

#include "kernels/runner/checked.h"

namespace overlapse::runner {

using OwnedGraph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

/// Captures what `issue` gives to the streams, which begin and end together, and makes it ready to launch.
OwnedGraph captureGraph(std::span<const OwnedStream> streams, const std::function<void()>& issue);

}  // namespace overlapse::runner
