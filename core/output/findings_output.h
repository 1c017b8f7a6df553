#pragma once

#include "core/explain/explanation.h"
#include "core/storage/json.h"

// docs/causes.md has the keys and the columns.
namespace overlapse {

/// "The GPU is full · 49.9% of the time · observed".
std::string headingOf(const Finding& finding, const Part& part);

std::string findingsText(const Explanation& explanation);
Json toJson(const Explanation& explanation);
std::string findingsCsv(const Explanation& explanation);

}  // namespace overlapse
