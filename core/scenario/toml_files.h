#pragma once

#include <set>
#include <string_view>

#include <toml++/toml.h>

#include "core/base/files.h"

// What scenarios, budgets and knowledge files share.
namespace overlapse {

std::set<fs::path> tomlFilesIn(const fs::path& folder, std::error_code& error);

/// Throws InputError, with that name and the line.
toml::table parseToml(std::string_view text, std::string_view name);

}  // namespace overlapse
