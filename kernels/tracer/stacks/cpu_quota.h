#pragma once

#include <optional>

#include "core/base/files.h"
#include "core/base/interval.h"

namespace overlapse::tracer {

/// The CPU time that a container or a job may use. Once it has used that up, Linux stops all its threads
/// until the next period begins.
class CpuQuota {
public:
  /// The least of those of a process's cgroup and its parents, of version 1 or 2. Nothing if none has one.
  /// `process` is its folder in /proc.
  static std::optional<CpuQuota> of(const fs::path& process = "/proc/self");

  /// In thousandths of a core.
  [[nodiscard]] std::uint32_t millicores() const { return millicores_; }
  /// How long the cgroup has been stopped so far, added up over all cores.
  [[nodiscard]] Nanos throttled() const;

private:
  fs::path folder_;
  std::uint32_t millicores_ = 0;
};

}  // namespace overlapse::tracer
