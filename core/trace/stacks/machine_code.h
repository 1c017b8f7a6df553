#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// The few instructions of x86-64 that tell which function led to which. Nothing marks where an instruction
// begins, so other bytes can look like these: a result counts only where it leads to a known function.
namespace overlapse {

inline constexpr std::size_t kLongestCall = 7;
inline constexpr std::size_t kLongestStub = 11;

struct CallInstruction {
  enum class Kind : std::uint8_t {
    Direct,
    /// `address` is that of a pointer to the function.
    ThroughSlot,
    /// `address` is 0.
    ThroughRegister,
  };

  Kind kind = Kind::Direct;
  std::uint64_t address = 0;
};

/// `code` is the kLongestCall bytes before that address. Nothing if they end with no call.
std::optional<CallInstruction> callBefore(std::string_view code, std::uint64_t returnAddress);

/// If `code`, which lies at `start`, only jumps through a pointer, as the linker's stubs do: where that is.
std::optional<std::uint64_t> slotOfStub(std::string_view code, std::uint64_t start);

struct Jump {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
};

/// The direct jumps of a function that leave it.
std::vector<Jump> jumpsOutOf(std::string_view function, std::uint64_t start);

}  // namespace overlapse
