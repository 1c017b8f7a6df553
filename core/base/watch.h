#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

#include "core/base/error.h"

namespace overlapse {

/// Lets a caller follow long work and stop it. A default Watch does neither.
struct Watch {
  std::stop_token stop;
  std::function<void(double fraction, std::string_view activity)> progress;
  /// Told of a danger while there is still time to stop.
  std::function<void(std::string_view text)> warn;

  void throwIfStopped() const {
    if (stop.stop_requested()) throw Cancelled();
  }

  void report(double fraction, std::string_view activity) const {
    if (progress) progress(fraction, activity);
  }
};

}  // namespace overlapse
