#pragma once

#include <optional>

#include "core/base/files.h"
#include "kernels/tracer/exports/entry_points.h"

namespace overlapse::runner {

/// Tells the tracer, if this run has one, when to save its records. On its own it could not save those that
/// share a buffer with an unfinished kernel, nor any that a GPU fault overtakes.
///
/// It takes over SIGTERM, so make it before CUDA starts any thread.
class TracerLink {
public:
  TracerLink();

  /// Call it while the device is idle and no clock runs.
  void flush() const {
    if (flush_ != nullptr) flush_();
  }

  /// The folder of its records; nothing in an untraced run.
  [[nodiscard]] const std::optional<fs::path>& spool() const { return spool_; }

private:
  std::optional<fs::path> spool_;
  decltype(overlapseFlush)* flush_ = nullptr;
};

}  // namespace overlapse::runner
