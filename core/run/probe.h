#pragma once

#include <cstdint>

#include "core/base/watch.h"
#include "core/run/installation.h"
#include "core/storage/runner_messages/machine.h"

namespace overlapse {

/// Asks a runner process of its own, since looking at a kernel loads it, which a measured run must not do.
/// Throws NoGpuError with what is missing, and InputError if there are GPUs but not this one.
Machine probeMachine(const Installation& installation, std::uint32_t device, const Watch& watch = {});

/// The platform alone, as a program with those variables sees it. It makes no context, so it works on a GPU
/// that is full too.
Machine listGpus(const Installation& installation, const std::map<std::string, std::string>& variables,
                 const Watch& watch = {});

}  // namespace overlapse
