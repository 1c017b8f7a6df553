#pragma once

#include <set>

#include "core/trace/records.h"

namespace overlapse::symbols {

/// A compiler can turn a function's last call into a jump, which leaves no frame. This finds such functions
/// in the machine code of `binaries`, and puts them back into the tracer's stacks, each with the address of
/// its jump. Where several could have made a CUDA call, it puts in a frame that is named kLostCaller. Returns
/// the new id of each stack, which graph nodes get at once.
Table<StackId, StackId> restoreTailCalls(Records& records, const std::set<std::string>& binaries);

}  // namespace overlapse::symbols
