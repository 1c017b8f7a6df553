#pragma once

#include "core/base/watch.h"
#include "core/run/installation.h"
#include "core/scenario/scenario_file.h"
#include "core/trace/capture.h"

namespace overlapse {

/// A scenario is too large for this machine. The message says which settings give `smaller`.
struct TooLarge : InputError {
  TooLarge(const std::string& message, std::string reasonAlone, Scenario fitting)
      : InputError(message),
        offer(std::make_shared<const Offer>(Offer{std::move(reasonAlone), std::move(fitting)})) {}

  struct Offer {
    std::string reason;
    Scenario smaller;
  };
  std::shared_ptr<const Offer> offer;
};

/// Checks the scenario against this machine, then runs each of its points traced and untraced, in separate
/// processes. A point that cannot run, or fails, is marked with the reason, and the others go on.
///
/// Until something has run, trouble throws: InputError, NoGpuError, RunError or Cancelled. From then on a
/// fault, a stop or the time limit gives what was recorded, marked incomplete and with a note.
Capture runScenario(const ScenarioFile& file, const Installation& installation, const Watch& watch = {});

/// Whether the run went to its end with correct results. Points that were skipped beforehand are no failure.
bool succeeded(const Capture& capture);

}  // namespace overlapse
