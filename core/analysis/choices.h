#pragma once

#include "core/analysis/analysis.h"

namespace overlapse {

/// A part that the window offers, before the work of collecting its operations.
struct Choice {
  std::string label;
  Selection selection;
  /// Whether it is the part that leads.
  bool leads = false;
};

/// A scenario's repeats and then its whole runs. Of a program: all that `analysis` selects, its work or the
/// steady steps of each loop, and the ranges that take longest. Empty if nothing was traced.
std::vector<Choice> choicesOf(const Analysis& analysis, const fs::path& sourceFolder = {});

/// The ranges of that name, with their like.
Choice rangeChoiceOf(const Analysis& analysis, std::string_view name);

}  // namespace overlapse
