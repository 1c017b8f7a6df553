#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/tracer/stacks/address.h"

namespace overlapse::tracer {

/// Finds the native stack of one thread from another, without the first one noticing. That is always the same
/// other thread, and never during a fork. Stacks are as Unwinder's, and empty where they could not be told.
class StackProbe {
public:
  struct Glimpse {
    std::chrono::steady_clock::time_point time;
    std::vector<Address> stack;
  };

  enum class Progress : std::uint8_t { None, Some, Ended };

  /// Of the calling thread.
  StackProbe();
  StackProbe(const StackProbe&) = delete;
  StackProbe& operator=(const StackProbe&) = delete;
  ~StackProbe();

  /// Whether the thread has run since this was last asked.
  Progress progress();

  /// Where it has been running since the last call, if it was seen. `runs` is whether it still does.
  std::optional<Glimpse> glimpse(bool runs, AddressRange stop);
  /// Of a thread that waits. Nothing if there is no news.
  std::optional<std::vector<Address>> stackOfWait(AddressRange stop);
  /// For when there will be no glimpse() for a while.
  void rest();

  /// A sentence on what its stacks have lacked, or empty.
  [[nodiscard]] std::string note() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace overlapse::tracer
