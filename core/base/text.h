#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace overlapse {

std::string_view trimmed(std::string_view text);

/// The trimmed pieces between separators; none for blank text.
std::vector<std::string_view> split(std::string_view text, char separator);

// Only ASCII letters fold, which covers keywords and CUDA's names.
std::string lowerCase(std::string_view text);
bool equalIgnoringCase(std::string_view a, std::string_view b);
bool containsIgnoringCase(std::string_view text, std::string_view wanted);

/// "a, b and c".
std::string listed(const std::vector<std::string>& items);

/// Replaces control characters, so that a name from a file cannot steer a terminal or break a line.
std::string printable(std::string_view text);

}  // namespace overlapse
