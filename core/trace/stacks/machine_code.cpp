#include "core/trace/stacks/machine_code.h"

#include <cstring>

namespace overlapse {
namespace {

/// `code` begins with the distance, which counts from its own end.
template <typename Distance>
std::uint64_t targetOfDistance(std::string_view code, std::uint64_t start) {
  Distance distance = 0;
  code.copy(reinterpret_cast<char*>(&distance), sizeof distance);
  return start + sizeof distance + static_cast<std::uint64_t>(std::int64_t{distance});
}

/// Of the instruction that `code` begins with, if that calls through a register or memory. Else 0.
std::size_t lengthOfIndirectCall(std::string_view code) {
  const auto operands = static_cast<std::uint8_t>(code[1]);
  if (code[0] != '\xFF' || ((operands >> 3U) & 7U) != 2) return 0;
  const unsigned mode = operands >> 6U;
  if (mode == 3) return 2;
  const std::size_t length = (operands & 7U) == 4 ? 3 : 2;
  const bool hasNoBase = code.size() >= length && (static_cast<std::uint8_t>(code[length - 1]) & 7U) == 5;
  return length + (mode == 2 || (mode == 0 && hasNoBase) ? 4 : mode);
}

}  // namespace

std::optional<CallInstruction> callBefore(std::string_view code, std::uint64_t returnAddress) {
  using enum CallInstruction::Kind;
  if (code.size() != kLongestCall) return std::nullopt;
  const std::uint64_t target = targetOfDistance<std::int32_t>(code.substr(3), returnAddress - 4);
  if (code.substr(1).starts_with("\xFF\x15")) return CallInstruction{ThroughSlot, target};
  if (code[2] == '\xE8') return CallInstruction{Direct, target};
  for (std::size_t length = 2; length <= code.size(); ++length) {
    if (lengthOfIndirectCall(code.substr(code.size() - length)) == length) {
      return CallInstruction{ThroughRegister};
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> slotOfStub(std::string_view code, std::uint64_t start) {
  // Checks of control flow put these two in front.
  std::size_t at = code.starts_with("\xF3\x0F\x1E\xFA") ? 4 : 0;
  if (code.substr(at).starts_with('\xF2')) ++at;
  if (code.size() < at + 6 || !code.substr(at).starts_with("\xFF\x25")) return std::nullopt;
  return targetOfDistance<std::int32_t>(code.substr(at + 2), start + at + 2);
}

std::vector<Jump> jumpsOutOf(std::string_view function, std::uint64_t start) {
  std::vector<Jump> jumps;
  for (std::size_t i = 0; i + 1 < function.size(); ++i) {
    const std::string_view rest = function.substr(i + 1);
    std::uint64_t to = start;
    if (function[i] == '\xEB') to = targetOfDistance<std::int8_t>(rest, start + i + 1);
    if (function[i] == '\xE9' && rest.size() >= 4) to = targetOfDistance<std::int32_t>(rest, start + i + 1);
    const bool isConditional = function[i] == '\x0F' && (static_cast<std::uint8_t>(rest[0]) >> 4U) == 8;
    if (isConditional && rest.size() >= 5) to = targetOfDistance<std::int32_t>(rest.substr(1), start + i + 2);
    if (to - start >= function.size()) jumps.push_back({start + i, to});
  }
  return jumps;
}

}  // namespace overlapse
