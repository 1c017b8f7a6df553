#pragma once

#include "core/explain/explanation.h"
#include "core/storage/json.h"
#include "core/trace/stacks/source_text.h"

// Where a finding is, for people and for scripts.
namespace overlapse {

struct SiteWords {
  /// "train.py:52", or without a line the function or the operator. Empty if nothing is known.
  std::string place;
  /// The text of that line, or else "in train". Empty without a line.
  std::string code;

  [[nodiscard]] std::string joined() const { return code.empty() ? place : place + "  " + code; }
};

SiteWords siteWordsOf(const Trace& trace, StackId stack, SourceFinder& sources);

/// The line to change. For launches all over a loop's body it is that of the loop, where the source shows
/// one. Empty if there is none.
Frame lineOf(const Finding& finding, const Trace& trace, SourceFinder& sources);
SiteWords siteWordsOf(const Trace& trace, const Finding& finding, SourceFinder& sources);

/// Sentences on what its line goes through, and on the other lines that its fix changes.
std::vector<std::string> siteRemarksOn(const Finding& finding, const Trace& trace, SourceFinder& sources);

/// Its file, line and function, each null if it is not known.
Json frameJson(const Frame& frame);

/// Null if nothing is known.
Json siteJsonOf(const Finding& finding, const Trace& trace, SourceFinder& sources);

/// The `file`, `line`, `function` and `source` of the top frame.
Json lineJsonOf(const Trace& trace, StackId stack, SourceFinder& sources);

}  // namespace overlapse
