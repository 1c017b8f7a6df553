#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace overlapse::fuzz {

/// One of our parsers, and what uses its result.
struct Target {
  std::string_view name;
  /// It may throw InputError. Anything else that it throws is a fault, as is a promise that it finds broken.
  void (*run)(std::string_view input);
  /// Sound inputs to start from.
  std::vector<std::string> (*seeds)();
};

std::span<const Target> targets();

/// Runs it, and takes a refusal in words for an answer.
void tryInput(const Target& target, std::string_view input);

}  // namespace overlapse::fuzz
