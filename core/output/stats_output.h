#pragma once

#include <string>

#include "core/analysis/analysis.h"
#include "core/storage/json.h"

namespace overlapse {

Json toJson(const Analysis& analysis);
/// Of stepsOfRun(). Null if there are none.
Json stepsJson(const Analysis& analysis, const fs::path& sourceFolder = {});

/// The keys `loops`, `phases` and `step_parts`.
Json phasesJson(const Analysis& analysis, const fs::path& sourceFolder = {});

// All end in a newline.
/// The title, the platform and the notes.
std::string headingText(const Capture& capture, std::span<const Note> notes);
/// The lines on the steps, on what is left out where a part leads unasked, and the tables of the loops and of
/// a step. It can be empty.
std::string stepsText(const Analysis& analysis, const fs::path& sourceFolder = {});
std::string statsText(const Analysis& analysis);
/// The main figures of a program, on one screen, with `findings` before them.
std::string shortStatsText(const Analysis& analysis, std::string_view findings);
std::string statsJson(const Analysis& analysis);

}  // namespace overlapse
