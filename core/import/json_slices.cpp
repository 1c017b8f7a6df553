#include "core/import/json_slices.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/import/unreadable.h"

namespace overlapse::import {
namespace {

/// Follows JSON only as far as its nesting.
class Nesting {
public:
  /// Whether this next character is outside strings.
  bool step(char c) {
    line_ += static_cast<std::uint64_t>(c == '\n');
    if (place_ == Place::Outside) {
      stepOutside(c);
      return true;
    }
    if (place_ == Place::AfterBackslash) {
      requireEscape(c);
      place_ = Place::InString;
    } else if (c == '"') {
      place_ = Place::Outside;
    } else if (c == '\\') {
      place_ = Place::AfterBackslash;
    }
    return false;
  }

  [[nodiscard]] std::int64_t depth() const { return depth_; }

  void requireFinished() const {
    if (depth_ <= 0 && place_ == Place::Outside) return;
    throw Unreadable(
        fmt::format("is cut off: its JSON ends unfinished at line {}. Export or copy it again.", line_));
  }

private:
  enum class Place : std::uint8_t { Outside, InString, AfterBackslash };

  void stepOutside(char c) {
    constexpr int kMaxNesting = 100;
    if (c == '"') place_ = Place::InString;
    depth_ += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    if (depth_ > kMaxNesting) {
      throw Unreadable(
          fmt::format("nests deeper than {} at line {}, which no trace does.", kMaxNesting, line_));
    }
  }

  void requireEscape(char c) const {
    if (std::string_view(R"("\/bfnrtu)").find(c) != std::string_view::npos) return;
    throw Unreadable(
        fmt::format("is not JSON: line {} has a backslash that is not escaped, as some versions of PyTorch "
                    "write paths on Windows. Replace each \\ in those paths with /.",
                    line_));
  }

  Place place_ = Place::Outside;
  std::int64_t depth_ = 0;
  std::uint64_t line_ = 1;
};

bool endsWithKeyOfEvents(std::string_view text) {
  text = trimmed(text);
  return text.ends_with(':') && trimmed(text.substr(0, text.size() - 1)).ends_with(R"("traceEvents")");
}

}  // namespace

std::string sliceEvents(const Pieces& text, const std::function<void(std::string events)>& take,
                        std::size_t sliceBytes) {
  Nesting nesting;
  std::string kept;
  // While the array of events is open: its depth, and where its bracket is in what is kept.
  std::int64_t eventsDepth = 0;
  std::size_t eventsStart = 0;
  for (std::string_view piece = text(); !piece.empty(); piece = text()) {
    std::size_t copied = 0;
    const auto keepUpTo = [&](std::size_t end) {
      kept += piece.substr(copied, end - copied);
      copied = end;
    };
    for (std::size_t i = 0; i < piece.size(); ++i) {
      const char c = piece[i];
      if (!nesting.step(c) || nesting.depth() > 2) continue;
      if (nesting.depth() < eventsDepth) eventsDepth = 0;
      if (c == '[' && eventsDepth == 0) {
        keepUpTo(i);
        eventsStart = kept.size();
        if (nesting.depth() == 1 || endsWithKeyOfEvents(kept)) eventsDepth = nesting.depth();
      } else if (c == ',' && eventsDepth > 0 && nesting.depth() == eventsDepth &&
                 kept.size() + (i - copied) - eventsStart > sliceBytes) {
        keepUpTo(i);
        take(kept.substr(eventsStart) + ']');
        kept.resize(eventsStart + 1);
        ++copied;
      }
    }
    keepUpTo(piece.size());
  }
  nesting.requireFinished();
  if (kept.starts_with(kByteOrderMark)) kept.erase(0, kByteOrderMark.size());
  return kept;
}

}  // namespace overlapse::import
