#pragma once

#include <string>

#include "core/storage/json.h"
#include "core/sweep/stats.h"

namespace overlapse {

Json toJson(const Stats& stats);
/// Null if there are none.
Json toJson(const std::optional<Steps>& steps);

// All end in a newline.
/// The title, the platform and the notes.
std::string headingText(const Capture& capture, std::span<const Note> notes);
std::string statsText(const Stats& stats);
/// The main figures of a program, on one screen, with `findings` before them.
std::string shortStatsText(const Stats& stats, std::string_view findings);
std::string statsJson(const Stats& stats);

}  // namespace overlapse
