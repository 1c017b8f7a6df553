#pragma once

#include <cstdint>
#include <vector>

#include "core/scenario/fields.h"

// The beginner's view of a scenario: a few plain fields that read and rewrite its steps. An edit changes
// only the steps that it is about, so moving between this view and the step table loses nothing.
namespace overlapse {

enum class Transfers : std::uint8_t { None, Upload, Download, Both };
template <>
inline constexpr auto kSpellings<Transfers> = spellings("none", "upload", "download", "both");

/// The fields refer to `scenario`. One that cannot speak for its steps, as when two launch steps differ,
/// does not apply.
std::vector<Section> basicsOf(Scenario& scenario);

}  // namespace overlapse
