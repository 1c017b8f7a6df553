#pragma once

#include "core/scenario/cuda_export/source_text.h"
#include "core/scenario/plan.h"

namespace overlapse::cuda_export {

/// The variables, the steps, their set-up and main().
void writeProgram(const Scenario& scenario, const Plan& plan, SourceText& out);

/// Instead of that, a main() that times the phases of its own start.
void writeStartUp(const Scenario& scenario, const Plan& plan, SourceText& out);

}  // namespace overlapse::cuda_export
