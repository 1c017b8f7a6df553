#include "kernels/tracer/stacks/python_lines.h"

#include <algorithm>

// CPython describes the formats in Objects/lnotab_notes.txt and InternalDocs/code_objects.md.
namespace overlapse::tracer {
namespace {

/// Pairs of a number of bytes and a change of line. In 3.9 the change comes after those bytes, and in 3.10
/// before them.
std::int64_t changeInPairs(std::string_view table, std::int64_t offset, bool changesFirst) {
  constexpr int kNoLine = -128;
  std::int64_t change = 0;
  for (std::size_t i = 0; i + 1 < table.size(); i += 2) {
    const int step =
        static_cast<std::int8_t>(table[i + 1]);  // NOLINT(bugprone-signed-char-misuse, cert-str34-c)
    offset -= static_cast<std::uint8_t>(table[i]);
    if (changesFirst ? step != kNoLine : offset >= 0) change += step;
    if (offset < 0) break;
  }
  return change;
}

/// Six bits to a byte, the lowest first, and the sign in the lowest bit of all.
std::int64_t signedVarint(std::string_view bytes) {
  std::uint32_t value = 0;
  for (unsigned i = 0; i < std::min<std::size_t>(bytes.size(), 5); ++i) {
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    value |= (byte & 63U) << (6 * i);
    if ((byte & 64U) == 0) break;
  }
  return (value & 1U) != 0 ? -std::int64_t{value >> 1U} : std::int64_t{value >> 1U};
}

/// From 3.11. Only the first byte of an entry has its top bit set, with the entry's form and how many
/// instructions it covers.
std::int64_t changeInLocations(std::string_view table, std::int64_t offset) {
  std::int64_t change = 0;
  for (std::size_t i = 0; i < table.size() && offset >= 0; ++i) {
    const auto byte = static_cast<std::uint8_t>(table[i]);
    if ((byte & 128U) == 0) continue;
    const unsigned form = (byte >> 3U) & 15U;
    if (form == 11 || form == 12) change += form - 10;
    if (form == 13 || form == 14) change += signedVarint(table.substr(i + 1));
    offset -= 2 * std::int64_t{(byte & 7U) + 1};
  }
  return change;
}

}  // namespace

std::uint32_t lineOfInstruction(int minor, std::string_view table, std::int64_t firstLine,
                                std::int64_t offset) {
  const std::int64_t change =
      minor >= 11 ? changeInLocations(table, offset) : changeInPairs(table, offset, minor == 10);
  return static_cast<std::uint32_t>(std::max<std::int64_t>(firstLine + change, 0));
}

}  // namespace overlapse::tracer
