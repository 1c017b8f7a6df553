#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// toml++ recurses once for each dot of a key, with no limit, so a long enough key overflows the stack.
namespace overlapse {

inline constexpr std::size_t kMostDotsInKey = 8;

/// The first line with a key of more dots than that.
std::optional<std::size_t> lineOfDeepKey(std::string_view toml);

}  // namespace overlapse
