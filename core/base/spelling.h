#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "core/base/text.h"

namespace overlapse {

/// Specialised beside an enum that appears in files or messages: one word for each value, in order.
template <typename Enum>
inline constexpr std::array<std::string_view, 0> kSpellings{};

template <typename... Words>
constexpr std::array<std::string_view, sizeof...(Words)> spellings(Words... words) {
  return {words...};
}

template <typename Enum>
constexpr std::string_view spell(Enum value) {
  return kSpellings<Enum>.at(static_cast<std::size_t>(value));
}

template <typename Enum>
std::optional<Enum> fromSpelling(std::string_view word) {
  for (std::size_t i = 0; i < kSpellings<Enum>.size(); ++i) {
    if (equalIgnoringCase(kSpellings<Enum>[i], word)) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace overlapse
