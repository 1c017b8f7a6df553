#pragma once

#include <memory>

#include "core/launch/process.h"
#include "core/trace/trace.h"

namespace overlapse {

/// Where the processes of one traced run leave their records.
class Spool {
public:
  struct Contents {
    /// Null if no process loaded the tracer.
    std::shared_ptr<const Trace> trace;
    /// Whether every process got to write its last records.
    bool complete = true;
  };

  /// The command, with the variables that make CUDA and NVTX load the tracer.
  [[nodiscard]] Command traced(Command command, const fs::path& tracer) const;

  [[nodiscard]] Contents collect() const;

private:
  TemporaryFolder folder_;
};

}  // namespace overlapse
