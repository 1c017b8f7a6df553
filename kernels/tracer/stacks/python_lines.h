#pragma once

#include <cstdint>
#include <string_view>

namespace overlapse::tracer {

/// The line of the instruction at byte `offset` of a code object, by its table of lines in the format of
/// Python 3.`minor`. An instruction that has no line gets that of the one before.
std::uint32_t lineOfInstruction(int minor, std::string_view table, std::int64_t firstLine,
                                std::int64_t offset);

}  // namespace overlapse::tracer
