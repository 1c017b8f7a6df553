#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace overlapse {

/// One setting of a scenario, bound to the object that holds it and seen as text. The TOML reader and
/// writer, --set and the editor all go through fields, so they cannot disagree.
struct Field {
  enum class Form : std::uint8_t {
    Text,   ///< The user's own words.
    Value,  ///< A number, a switch, a quantity or one of `choices`.
    List,   ///< Values with commas between them.
  };

  std::string_view key;
  std::string_view label;
  std::string_view help;
  Form form = Form::Value;
  /// The allowed words, if they are few.
  std::vector<std::string> choices;
  /// What leaving it empty means; empty if it must have a value.
  std::string_view whenEmpty;
  /// False where the other settings give it no effect.
  bool applies = true;

  std::function<std::string()> get;
  /// Throws InputError with the end of a sentence that begins "KEY = TEXT, but ".
  std::function<void(std::string_view)> set;
};

}  // namespace overlapse
