#pragma once

#include "core/base/watch.h"
#include "core/launch/installation.h"
#include "core/scenario/scenario_file.h"
#include "core/trace/capture.h"

namespace overlapse {

/// Checks the scenario against this machine, then runs it traced and untraced, each in a fresh process.
///
/// Until something has run, trouble throws: InputError, NoGpuError, RunError or Cancelled. From then on a
/// fault, a stop or the time limit gives what was recorded, marked incomplete and with a note.
Capture runScenario(const ScenarioFile& file, const Installation& installation, const Watch& watch = {});

/// Whether the run went to its end with correct results.
bool succeeded(const Capture& capture);

}  // namespace overlapse
