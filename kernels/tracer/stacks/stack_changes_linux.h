#pragma once

#include "kernels/tracer/stacks/stack_walker_linux.h"

namespace overlapse::tracer {

/// Tells which calls a thread has been in with neither a signal nor a register, by comparing its stack with a
/// copy from the last look. A function writes only into its own frame and those of its callers, so the thread
/// has been at least as deep as the lowest change. The innermost function stays unknown.
class StackChanges {
public:
  /// `depth` is where the thread has been once. What lies far from there is not looked at.
  StackChanges(AddressRange stack, Address depth);

  /// Nothing at the first look, or if nothing has changed.
  std::optional<std::vector<Address>> look(StackWalker& walker, AddressRange stop);
  [[nodiscard]] bool hasLooked() const { return !now_.empty(); }
  /// The next look is the first.
  void forget() { now_.clear(); }

private:
  AddressRange window_;
  std::vector<Address> before_;
  std::vector<Address> now_;
};

}  // namespace overlapse::tracer
