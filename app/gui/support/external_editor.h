#pragma once

#include <cstdint>
#include <filesystem>

namespace overlapse::gui {

/// Starts the editor that OVERLAPSE_EDITOR names, or else the first known one that is installed. Throws
/// InputError if there is none.
void openInEditor(const std::filesystem::path& file, std::uint32_t line);

}  // namespace overlapse::gui
