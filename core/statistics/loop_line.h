#pragma once

#include "core/trace/stacks/source_text.h"

namespace overlapse {

/// What stacks tell of where a loop is: lines that run in each pass. Its `for` or `while` lies around them,
/// or around one of their callers.
struct LoopBody {
  /// The line that launches first in a pass, and then those of its callers that have the same owner.
  std::vector<Frame> frames;
  /// Of the same function, the line that launches last.
  std::uint32_t lastLine = 0;
  /// The function of a package that has the loop, where that line only calls it. Else empty.
  std::string libraryFunction;
};

/// `first` may not be None.
LoopBody loopBodyOf(const Stacks& stacks, StackId first, StackId last);

/// The `for` or `while` around two lines of one function, if there is one.
std::optional<Frame> loopAround(Frame frame, std::uint32_t otherLine, const SourceText& text);

struct LoopLine {
  Frame frame;
  /// Whether it has the loop's `for` or `while`. Without the source it is the first line of the body.
  bool isHeader = false;
};

LoopLine loopLineOf(const LoopBody& body, const Records& records, const fs::path& sourceFolder);

}  // namespace overlapse
