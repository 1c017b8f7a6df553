#pragma once

#include "core/compare/comparison.h"
#include "core/run/installation.h"
#include "core/run/prove/fix.h"
#include "core/scenario/scenario_file.h"

namespace overlapse {

/// A fix, measured.
struct Proof {
  enum class Outcome : std::uint8_t { NoFix, Helped, NoDifference, Worse };

  /// Of the scenario as it is, on this machine.
  Explanation explanation;
  /// These are absent if there is no fix to try. A is before, and B after.
  std::optional<Fix> fix;
  std::shared_ptr<const Comparison> comparison;
  Outcome outcome = Outcome::NoFix;
  std::string summary;
};
template <>
inline constexpr auto kSpellings<Proof::Outcome> = spellings("no-fix", "helped", "no-difference", "worse");

struct ProofOptions {
  /// Of a sweep, from 1.
  std::optional<std::size_t> point;
  /// Else the first finding that has a fix.
  std::optional<Cause> cause;
};

/// Runs the scenario, explains it and edits it. Then it runs both in turn, each in several processes, so that
/// drift hits both alike and the spread has what differs between processes. It throws as runScenario does,
/// and also if a run fails or is stopped.
Proof prove(const ScenarioFile& file, const ProofOptions& options, const Installation& installation,
            const Watch& watch = {});

}  // namespace overlapse
