#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace overlapse::import {

/// A decimal number with a point or a comma, and perhaps an exponent, times `unit`, to the nearest whole. It
/// is exact where a double would lose the last digits. Nothing if it is no number or too large.
std::optional<std::int64_t> scaledDecimal(std::string_view text, std::int64_t unit);

/// Nothing if either is missing, or if it is too large.
std::optional<std::int64_t> sumOf(std::optional<std::int64_t> a, std::optional<std::int64_t> b);

}  // namespace overlapse::import
