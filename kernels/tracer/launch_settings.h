#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/files.h"

// What the tracer learns from the variables that its process was started with.
namespace overlapse::tracer {

/// When to record.
struct Window {
  using Clock = std::chrono::steady_clock;

  Clock::time_point from = Clock::time_point::min();
  Clock::time_point to = Clock::time_point::max();

  [[nodiscard]] bool contains(Clock::time_point now) const { return from <= now && now < to; }
};

Window windowToRecord();

/// As torchrun, Open MPI, MPICH or Slurm gave it.
std::optional<std::uint32_t> rankOfThisProcess();

/// A new name in the folder of the spools.
fs::path fileOfThisProcess(std::string_view ending);

/// To standard error, which still works on a full disk, and to a file, for when the program has redirected
/// that.
void reportError(const std::exception& error) noexcept;

}  // namespace overlapse::tracer
