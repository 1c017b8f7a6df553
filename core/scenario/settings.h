#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/scenario/field.h"
#include "core/scenario/scenario.h"

namespace overlapse {

/// Throws InputError with a whole sentence if `text` does not suit the field.
void assign(const Field& field, std::string_view text);

/// The sentence for a word that is none of `known`, with the closest one or else all of them.
std::string unknownWord(std::string_view what, std::string_view word,
                        std::span<const std::string_view> known);

/// Sets a field by its path: "rounds", "streams.count", "steps.2.block", "steps.copy.memory" for every copy
/// step, or "steps.*.size" for every step with that key. Throws InputError.
void applySetting(Scenario& scenario, std::string_view path, std::string_view text);

/// Likewise, from "KEY=VALUE".
void applySetting(Scenario& scenario, std::string_view assignment);

/// The fields that a path names, whether they apply or not; at least one. Throws InputError.
std::vector<Field> fieldsAt(Scenario& scenario, std::string_view path);

}  // namespace overlapse
