#include "core/scenario/deep_keys.h"

#include <algorithm>
#include <string>

namespace overlapse {
namespace {

/// The position of the last quote of the string that opens at `at`.
std::size_t endOfString(std::string_view toml, std::size_t at) {
  const char quote = toml[at];
  const std::string three(3, quote);
  const bool manyLines = toml.substr(at).starts_with(three);
  for (at += manyLines ? 3 : 1; at < toml.size(); ++at) {
    if (quote == '"' && toml[at] == '\\') {
      ++at;
    } else if (!manyLines && toml[at] == quote) {
      return at;
    } else if (manyLines && toml.substr(at).starts_with(three)) {
      return std::min(toml.find_first_not_of(quote, at), toml.size()) - 1;
    }
  }
  return toml.size();
}

}  // namespace

std::optional<std::size_t> lineOfDeepKey(std::string_view toml) {
  std::size_t dots = 0;
  for (std::size_t at = 0; at < toml.size(); ++at) {
    const char c = toml[at];
    if (c == '"' || c == '\'') {
      at = endOfString(toml, at);
    } else if (c == '#') {
      at = std::min(toml.find('\n', at), toml.size()) - 1;
    } else if (c == '=' || c == ',' || c == '\n') {
      dots = 0;
    } else if (c == '.' && ++dots > kMostDotsInKey) {
      return 1 + static_cast<std::size_t>(std::ranges::count(toml.substr(0, at), '\n'));
    }
  }
  return std::nullopt;
}

}  // namespace overlapse
