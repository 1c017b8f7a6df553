#pragma once

#include <memory>
#include <span>

#include "kernels/tracer/stacks/address.h"

namespace overlapse::tracer {

/// Finds the native stack of the thread that calls it. Threads can take turns with one.
class Unwinder {
public:
  /// Of deeper stacks the outermost frames are left out.
  static constexpr std::size_t kMostFrames = 256;

  Unwinder();
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;
  ~Unwinder();

  /// The return addresses, the innermost first, up to the first one in `stop`. Valid until the next call.
  std::span<const Address> unwind(AddressRange stop);
  /// For when a library has been unloaded.
  void forget();

private:
  struct Known;
  std::unique_ptr<Known> known_;
};

}  // namespace overlapse::tracer
