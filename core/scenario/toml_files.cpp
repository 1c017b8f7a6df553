#include "core/scenario/toml_files.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/scenario/deep_keys.h"

namespace overlapse {

std::set<fs::path> tomlFilesIn(const fs::path& folder, std::error_code& error) {
  std::set<fs::path> paths;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (lowerCase(entry.path().extension().string()) == ".toml") paths.insert(entry.path());
  }
  return paths;
}

toml::table parseToml(std::string_view text, std::string_view name) {
  if (const auto line = lineOfDeepKey(text)) {
    throw InputError(
        fmt::format("{}:{}: A key may have {} dots at most.", printable(name), *line, kMostDotsInKey));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: This is not TOML in UTF-8. {}.", printable(name),
                                 error.source().begin.line, printable(error.description())));
  }
}

}  // namespace overlapse
