#pragma once

#include <optional>
#include <set>
#include <vector>

#include "core/base/block_report.h"
#include "core/base/process/process.h"
#include "core/trace/records.h"

namespace overlapse {

/// Where the processes of one traced run leave their records.
class Spool {
public:
  struct Contents {
    /// Nothing if no process loaded the tracer.
    std::optional<Records> records;
    /// Whether every process got to write its last records.
    bool complete = true;
    /// What the tracer said, each sentence once.
    std::set<std::string> errors;
    /// Likewise, of what it had to leave out.
    std::set<std::string> notes;
  };

  /// The command, with the variables that make CUDA and NVTX load the tracer.
  [[nodiscard]] Command traced(Command command, const fs::path& tracer) const;

  [[nodiscard]] Contents collect() const;
  /// What the blocks of the runner's Nth point reported, as far as it was written.
  [[nodiscard]] std::vector<BlockReport> blockReports(std::size_t position) const;

private:
  TemporaryFolder folder_;
};

}  // namespace overlapse
