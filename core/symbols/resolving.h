#pragma once

#include "core/trace/stacks/code_paths.h"
#include "core/trace/stacks/source_text.h"

namespace overlapse::symbols {

struct Resolving {
  Workplace workplace;
  bool storesSources = false;
  /// Code that is in no file, by the names that the program has for it.
  SourceTexts inMemory;
};

struct Resolved {
  /// As replaceFrames() gives them.
  Table<StackId, StackId> stacks;
  /// Sentences on what could not be named.
  std::vector<std::string> notes;
  /// Of the user's code, as it ran.
  SourceTexts texts;
  /// Those that the paths of libraries' files are relative to.
  std::set<fs::path> libraryFolders;
};

/// Turns the stacks that the tracer left into those of a capture, from the files on this machine. Native
/// frames get their names, lines, inlined frames and tail calls, paths become relative, and sources get
/// checksums.
Resolved resolveStacks(Records& records, const Resolving& how);

}  // namespace overlapse::symbols
