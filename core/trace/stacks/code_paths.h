#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/trace/stacks/stacks.h"

// Whose code a frame is, by its names and paths alone, and how to store a path so that it names no user.
namespace overlapse {

/// Where a program ran. Its folder and user are empty for another profiler's trace.
struct Workplace {
  /// Absolute, with forward slashes.
  std::string folder;
  std::string user;
  /// Only for another profiler's trace: the folders that hold its files of the user's code.
  std::set<std::string, std::less<>> codeFolders;
};

/// For another profiler's trace: the folder of a Python file of the user's, if its path is not relative to a
/// package already.
std::optional<std::string> codeFolderOf(const Frame& frame);

/// Takes a frame with its paths as the program had them, sets its owner, and shortens those. A Python file
/// may be relative to its package already, as PyTorch's profiler gives it.
Frame placed(Frame frame, const Workplace& workplace = {});

/// Whether the program or library at that path came with the system, the toolkit or a Python package.
bool isInstalledBinary(std::string_view path);

/// Whether a binary of that name only serves others, as the C library does, and so says little of their work.
bool isRuntimeBinary(std::string_view name);

}  // namespace overlapse
