#pragma once

#include <cuda.h>

#include "kernels/runner/shared_library.h"

namespace overlapse::runner {

/// The few calls that go to the driver itself. Linking it would keep the runner from starting, and from
/// saying what is missing, on a machine without one.
class DriverApi {
public:
  DriverApi();

  void init() const;
  /// The runtime and the driver have the same events, so either can destroy it.
  [[nodiscard]] OwnedEvent createEvent(bool timing) const;

private:
  SharedLibrary library_;
  decltype(cuInit)* init_;
  decltype(cuEventCreate)* createEvent_;
};

}  // namespace overlapse::runner
