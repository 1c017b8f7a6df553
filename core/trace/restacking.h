#pragma once

#include "core/trace/records.h"

// What makes recorded or imported stacks fit to show.
namespace overlapse {

/// Gives every record the stack that has those frames, the outermost first, in place of each of its own.
void replaceFrames(Records& records, const Table<FrameId, std::vector<Frame>>& replacements);

/// PyTorch runs the backward pass on a thread of its own, while the thread that called backward() waits. This
/// puts that one's stack under the calls and samples of the autograd thread.
void joinAutogradToBackward(Records& records);

/// Until 3.14, Python does not tell the system the names of its threads. Those are named for what they run.
void namePythonThreads(Records& records);

}  // namespace overlapse
