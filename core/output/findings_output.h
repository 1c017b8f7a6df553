#pragma once

#include "core/explain/program_findings.h"
#include "core/storage/json.h"

// docs/causes.md has the keys and the columns.
namespace overlapse {

/// "109 ms of 530 ms to gain (20.6%), predicted". With `steps`, the part is that many, and the gain that of
/// one.
std::string gainOf(const Finding& finding, const Part& part, std::size_t steps = 1);
/// Its title, its gain and its confidence.
std::string headingOf(const Finding& finding, const Part& part, std::size_t steps = 1);
/// Its summary, with the range that it is in.
std::string summaryOf(const Finding& finding, const Part& part);

std::string findingsText(const ProgramFindings& findings);
Json toJson(const ProgramFindings& findings);

std::string findingsText(const Explanation& explanation);
Json toJson(const Explanation& explanation);
std::string findingsCsv(const Explanation& explanation);

}  // namespace overlapse
