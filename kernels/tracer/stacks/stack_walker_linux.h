#pragma once

#include <map>

#include "kernels/tracer/stacks/checked_memory.h"
#include "kernels/tracer/stacks/frame_rules_linux.h"

namespace overlapse::tracer {

using Registers = std::array<std::optional<Address>, kRegisterCount>;

/// A piece of a thread's stack as it was at some time. What lies outside it is read as it is now.
struct StackCopy {
  Address start = 0;
  std::span<const Address> words;
};

/// Unwinds the stacks of other threads, on x86-64. Whatever it is given, it cannot crash. Its results are as
/// Unwinder's, and empty where the stack cannot be followed to its end. For one thread, and not during a
/// fork.
class StackWalker {
public:
  /// It needs the stack pointer and the program counter.
  std::vector<Address> fromRegisters(const Registers& registers, StackCopy copy, AddressRange stop);
  /// With no register at all, from the innermost return address at or above `place` from which each call
  /// leads to the next. A stack is full of return addresses of calls that have ended, and those do not fit.
  std::vector<Address> fromPlace(Address place, StackCopy copy, AddressRange stop);

private:
  struct Walk {
    Registers registers;
    /// The program counter is where the thread was stopped, and no return address.
    bool wasInterrupted = false;
    /// So many calls have to lead to the function below them.
    std::size_t checkedCalls = 0;
  };

  void begin(StackCopy copy, AddressRange stop);
  Address wordAt(Address place);
  std::optional<Address> valueOf(FrameRule::Value value, const Registers& registers, Address top);
  /// Adds to `frames`. False if it gets stuck.
  bool follow(Walk walk, std::vector<Address>& frames);
  /// Takes it to the caller.
  bool leave(const FrameRule& rule, Walk& walk);
  bool followWithoutFramePointer(Walk walk, const FrameRule& rule, std::vector<Address>& frames);

  /// What the instruction before that address calls: 0 if it goes through a register, nothing if it is no
  /// call.
  std::optional<Address> calleeBefore(Address returnAddress);
  bool canHaveCalled(Address returnAddress, Address function);
  bool leadsTo(Address called, Address function);

  FrameRules rules_;
  StackCopy copy_;
  AddressRange stop_;
  CheckedMemory memory_;
  /// Searches give up after a number of starts, since a stack can hold any number of addresses.
  std::size_t starts_ = 0;
  // What calleeBefore() and leadsTo() have found, since each read of code is a system call.
  std::unordered_map<Address, std::optional<Address>> callees_;
  std::map<std::pair<Address, Address>, bool> leads_;
};

}  // namespace overlapse::tracer
