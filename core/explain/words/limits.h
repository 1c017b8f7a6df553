#pragma once

#include "core/explain/explanation.h"

// What an explanation cannot know.
namespace overlapse::explain {

bool hasAllCalls(const Trace& trace);

/// Sentences on what the file lacks.
std::vector<std::string> limitsOf(const Part& part, const Platform& platform);

/// For Explanation::caveats. All its figures have to be filled in.
std::vector<std::string> caveatsOf(const Explanation& explanation);

}  // namespace overlapse::explain
