#include "kernels/tracer/stacks/python_layout.h"

#include <algorithm>
#include <charconv>

#include "kernels/tracer/stacks/checked_memory.h"

namespace overlapse::tracer {
namespace {

// All figures are offsetof() in the headers of that release. They are the same on 64-bit Linux and Windows.
constexpr auto kFixedLayouts = std::to_array<PythonLayout>({
    {9, {8, 816}, {8, 176, 24, {}, {}}, {24, 32, 104, {}}, {104, 112, 120, 40, 0}},
    {10, {8, 816}, {8, 176, 24, {}, {}}, {24, 32, 96, {}}, {104, 112, 120, 40, 0}},
    {11, {16, 848}, {8, 152, 56, 8, {}}, {48, 32, 56, {}}, {112, 128, 136, 72, 184}},
    {12, {72, 312}, {8, 136, 56, 0, 24}, {8, 0, 56, 70}, {112, 128, 136, 68, 192}},
});

/// From 3.13, _PyRuntime begins with a table of its offsets, which can differ between patch releases. These
/// are the places in that table.
struct OffsetTable {
  PythonLayout places;
  /// The interpreter's `collecting` is in this member.
  std::size_t gc = 0;
};

constexpr auto kOffsetTables = std::to_array<OffsetTable>({
    {{13, {72, 576}, {168, 192, 184, {}, 216}, {232, 240, 248, 264}, {280, 296, 304, 312, 344}}, 80},
    {{14, {72, 656}, {192, 216, 208, {}, 240}, {256, 264, 272, 288}, {320, 336, 344, 352, 384}}, 88},
    {{15, {72, 760}, {192, 240, 208, {}, 264}, {320, 328, 336, 352}, {384, 400, 408, 416, 448}}, 88},
});

std::optional<PythonLayout> publishedLayout(const OffsetTable& table, Address runtime) {
  constexpr std::size_t kFreeThreaded = 16;
  CheckedMemory memory;
  const auto at = [&](std::size_t place) { return memory.read<std::size_t>(runtime + place); };
  const auto cookie = memory.read<std::array<char, 8>>(runtime);
  if (std::string_view(cookie.data(), cookie.size()) != "xdebugpy" || at(kFreeThreaded) != 0) {
    return std::nullopt;
  }
  const auto& [minor, interpreter, thread, frame, code] = table.places;
  return PythonLayout{
      minor,
      {at(interpreter.threadsHead), at(table.gc) + at(interpreter.collecting)},
      {at(thread.next), at(thread.threadId), at(thread.currentFrame), {}, at(*thread.status)},
      {at(frame.previous), at(frame.code), at(frame.instruction), at(*frame.owner)},
      {at(code.filename), at(code.name), at(code.linetable), at(code.firstlineno), at(code.instructions)}};
}

}  // namespace

std::optional<PythonLayout> layoutOfPython(std::string_view version, Address runtime) {
  const std::string_view number = version.substr(0, version.find(' '));
  if (!number.starts_with("3.") || number.find_first_of("ab") != std::string_view::npos) return std::nullopt;
  int minor = 0;
  std::from_chars(number.data() + 2, number.data() + number.size(), minor);
  for (const PythonLayout& layout : kFixedLayouts) {
    if (layout.minor == minor) return layout;
  }
  for (const OffsetTable& table : kOffsetTables) {
    if (table.places.minor == minor) return publishedLayout(table, runtime);
  }
  return std::nullopt;
}

}  // namespace overlapse::tracer
