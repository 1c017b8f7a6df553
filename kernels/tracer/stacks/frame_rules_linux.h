#pragma once

#include <array>
#include <unordered_map>

#include "kernels/tracer/stacks/inspection.h"

// The unwind tables (.eh_frame) of the code in this process, for x86-64. The compiler's unwinder reads them
// too, but only for the thread that calls it, and it takes locks and trusts its pointers.
namespace overlapse::tracer {

// Registers, as DWARF numbers them.
inline constexpr std::size_t kFramePointer = 6;
inline constexpr std::size_t kStackPointer = 7;
inline constexpr std::size_t kProgramCounter = 16;
inline constexpr std::size_t kRegisterCount = 17;

/// How to get from the registers at one instruction to those of its function's caller.
struct FrameRule {
  struct Value {
    enum class Is : std::uint8_t {
      Unchanged,
      Unknown,
      /// In memory, at `offset` from the top of the frame.
      InFrame,
      /// In memory, at `offset` from register `base`.
      InMemory,
      /// Register `base` plus `offset`.
      Sum,
    };

    Is is = Is::Unchanged;
    std::uint8_t base = 0;
    std::int32_t offset = 0;
  };

  AddressRange function;
  /// The caller's stack pointer.
  Value top;
  /// That of the program counter is Unknown in a thread's first function.
  std::array<Value, kRegisterCount> registers{};
  /// Its "caller" was interrupted by a signal, and made no call.
  bool isOfSignal = false;
};

/// A library may be unloaded while its tables are read. For one thread.
class FrameRules {
public:
  /// Takes in the libraries that have come and gone. It takes a lock of the loader's. Returns whether it has
  /// forgotten its rules, for that reason or because they had become too many.
  bool refresh();

  /// Null if there is none.
  [[nodiscard]] const Binary* binaryAt(Address address) const;
  /// Null if there is none. Valid until refresh().
  const FrameRule* at(Address instruction);

private:
  LoaderCounts counts_;
  /// By address.
  std::vector<Binary> binaries_;
  std::unordered_map<Address, std::optional<FrameRule>> rules_;
};

}  // namespace overlapse::tracer
