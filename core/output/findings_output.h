#pragma once

#include "core/analysis/analysis.h"
#include "core/output/site_output.h"

// docs/causes.md has the keys and the columns.
namespace overlapse {

/// "predicted gain 109 ms of 530 ms (20.6%)". With `steps`, the part is that many, and the gain that of
/// one.
std::string gainOf(const Finding& finding, const Explanation& explanation, std::size_t steps = 1);
/// Its title, its gain and its confidence.
std::string headingOf(const Finding& finding, const Explanation& explanation, std::size_t steps = 1);
/// Its summary, with the range that it is in.
std::string summaryOf(const Finding& finding, const Part& part);
// These four need a part. The text of a line comes from the capture, or from under `sourceFolder`.
std::string findingsText(const Analysis& analysis, const fs::path& sourceFolder = {});
std::string findingsMarkdown(const Analysis& analysis, const fs::path& sourceFolder = {});
/// The first two that matter, each with its line and its gain.
std::string shortFindingsText(const Analysis& analysis, const fs::path& sourceFolder);
/// It has the selected part at its top level, whichever leads.
Json findingsJson(const Analysis& analysis, const fs::path& sourceFolder = {});

std::string findingsText(const Explanation& explanation);
Json toJson(const Explanation& explanation, const fs::path& sourceFolder = {});
std::string findingsCsv(const Explanation& explanation);

}  // namespace overlapse
