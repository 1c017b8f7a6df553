#pragma once

#include "core/explain/explanation.h"
#include "core/trace/capture.h"

// What has to hold of the two programs in tests/fixtures, whether they were recorded earlier or just now.
namespace overlapse::test {

/// For a case of look_alikes.cu.
void expectCauseOfLookAlike(const std::string& name, const Explanation& explanation);

/// For a capture of pairs.cu: each mistake gets its remedy first, with a gain within a tenth of its time.
/// Returns how many pairs it has.
int expectPredictedGains(const Capture& capture);

}  // namespace overlapse::test
