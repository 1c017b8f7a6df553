#pragma once

#include <cstdint>
#include <string>

namespace overlapse::runner {

/// "on" or "off": whether Windows leaves the scheduling of this adapter to its hardware. Empty where the
/// system cannot tell.
std::string hardwareSchedulingOf(std::uint64_t adapter);

}  // namespace overlapse::runner
