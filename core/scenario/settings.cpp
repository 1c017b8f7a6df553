#include "core/scenario/settings.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/scenario/fields.h"
#include "core/scenario/step_fields.h"

namespace overlapse {
namespace {

constexpr std::size_t kMaxQuoted = 60;

std::string quoted(std::string_view text) {
  if (text.empty()) return "\"\"";
  return text.size() > kMaxQuoted ? printable(text.substr(0, kMaxQuoted)) + "…" : printable(text);
}

std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t best =
          std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

/// The fields of every step that `selector` picks.
std::vector<Field> stepFields(Scenario& scenario, std::string_view selector) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
    Step& step = scenario.steps[i];
    if (selector == "*" || selector == kindOf(step).key || selector == std::to_string(i + 1)) {
      std::ranges::move(fieldsOf(step), std::back_inserter(fields));
    }
  }
  if (fields.empty()) {
    throw InputError(
        fmt::format("There is no step \"{}\". Give a number from 1 to {}, the kind of a step, or *.",
                    quoted(selector), scenario.steps.size()));
  }
  return fields;
}

/// The fields that a path with these parts could mean, each with its own path.
std::vector<std::pair<std::string, Field>> candidatesFor(Scenario& scenario,
                                                         std::span<const std::string_view> parts) {
  std::vector<std::pair<std::string, Field>> candidates;
  if (parts.size() == 3 && parts[0] == "steps") {
    for (Field& field : stepFields(scenario, parts[1])) {
      candidates.emplace_back(fmt::format("steps.{}.{}", parts[1], field.key), std::move(field));
    }
  } else {
    for (Section& section : sectionsOf(scenario)) {
      for (Field& field : section.fields) {
        candidates.emplace_back(fmt::format("{}{}{}", section.key, section.key.empty() ? "" : ".", field.key),
                                std::move(field));
      }
    }
  }
  return candidates;
}

}  // namespace

void assign(const Field& field, std::string_view text) {
  try {
    field.set(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} = {}, but {}.", field.key, quoted(text), error.what()));
  }
}

std::string unknownWord(std::string_view what, std::string_view word,
                        std::span<const std::string_view> known) {
  const std::string lower = lowerCase(word.substr(0, kMaxQuoted));
  const auto distance = [&](std::string_view candidate) { return editDistance(lower, candidate); };
  const auto closest = std::ranges::min_element(known, {}, distance);
  if (closest != known.end() && distance(*closest) <= std::min<std::size_t>(2, closest->size() / 2)) {
    return fmt::format(R"(Unknown {} "{}". Did you mean "{}"?)", what, quoted(word), *closest);
  }
  return fmt::format(R"(Unknown {} "{}". The choices are {}.)", what, quoted(word), fmt::join(known, ", "));
}

void applySetting(Scenario& scenario, std::string_view path, std::string_view text) {
  const auto parts = split(path, '.');
  const auto candidates = candidatesFor(scenario, parts);
  bool applied = false;
  std::vector<std::string_view> known;
  for (const auto& [name, field] : candidates) {
    if (name == path && field.applies) assign(field, text);
    applied = applied || (name == path && field.applies);
    if (std::ranges::count(known, name) == 0) known.push_back(name);
  }
  if (applied) return;
  if (std::ranges::count(known, path) > 0) {
    throw InputError("That key has no effect on this kernel or direction. Set those first.");
  }
  if (path.ends_with(".do")) throw InputError("A step's kind cannot be set. Edit the scenario's file.");
  if (parts.size() != 3) known.emplace_back("steps.N.KEY");
  throw InputError(unknownWord("key", path, known));
}

}  // namespace overlapse
