#pragma once

#include <functional>

#include "core/base/watch.h"
#include "core/run/installation.h"
#include "core/storage/runner_messages/machine.h"

namespace overlapse {

struct CheckOutcome {
  enum class Kind : std::uint8_t { Passed, Failed, Skipped };

  Kind kind = Kind::Skipped;
  std::string claim;
  /// What was measured, or why nothing was.
  std::string finding;
};

template <>
inline constexpr auto kSpellings<CheckOutcome::Kind> = spellings("Passed", "FAILED", "Skipped");

/// Tries whether Overlapse measures truly on this machine. It does not judge the machine: a GPU that overlaps
/// nothing passes.
void runSelfChecks(const Installation& installation, const Machine& machine, const Watch& watch,
                   const std::function<void(const CheckOutcome&)>& onOutcome);

}  // namespace overlapse
