#pragma once

#include <chrono>
#include <ctime>
#include <memory>

#include "kernels/tracer/stacks/stack_walker_linux.h"

namespace overlapse::tracer {

/// Has the kernel stop a thread at its clock's ticks, for a copy of its registers and its stack.
///
/// A signal makes a system call that waits fail with EINTR, so one may never be sent from outside. This one
/// comes from a timer on the thread's own CPU time, which the kernel looks at only when the thread itself is
/// about to go on with its own code. The handler takes no lock, and allocates and follows nothing.
class TickTimer {
public:
  struct Tick {
    std::chrono::steady_clock::time_point time;
    Registers registers;
    StackCopy stack;
  };

  /// For the calling thread, whose stack that is. All else is for one other thread.
  explicit TickTimer(AddressRange stack);
  TickTimer(const TickTimer&) = delete;
  TickTimer& operator=(const TickTimer&) = delete;
  ~TickTimer();

  /// Keeps the timer running for as long as that is safe. Otherwise it returns why not.
  std::string_view keepRunning();
  void stop();
  /// The one since the last time, if any. Valid until the next call.
  std::optional<Tick> take();

  struct Mailbox;

private:
  void switchTo(bool runs);

  std::uint32_t thread_;
  std::shared_ptr<Mailbox> mailbox_;
  std::optional<timer_t> timer_;
  std::string_view whyNoTimer_;
  bool runs_ = false;
  std::vector<Address> words_;
};

}  // namespace overlapse::tracer
