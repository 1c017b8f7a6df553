#include "core/statistics/loop_line.h"

#include "core/base/text.h"

namespace overlapse {
namespace {

bool isComment(std::string_view line) {
  return line.empty() || line.starts_with('#') || line.starts_with("//");
}

bool opensLoop(std::string_view line) {
  return line == "do" ||
         std::ranges::any_of(spellings("for ", "for(", "async for ", "while ", "while(", "do {"),
                             [&](std::string_view word) { return line.starts_with(word); });
}

/// The innermost loop around those lines, within their function. It goes by the indentation, which serves
/// every language. 0 if there is none.
std::uint32_t headerAround(const SourceText& text, std::uint32_t first, std::uint32_t last) {
  if (first == 0 || last > text.lines.size()) return 0;
  const auto indentOf = [&](std::uint32_t line) { return text.lines[line - 1].find_first_not_of(' '); };
  const std::string_view own = text.line(first);
  const bool isComprehension = own.substr(0, own.find_first_of("#/")).find(" for ") != std::string_view::npos;
  if (first == last && (opensLoop(own) || isComprehension)) return first;
  std::size_t indent = std::string::npos;
  for (std::uint32_t line = last; line > 0 && indent > 0; --line) {
    const std::string_view code = text.line(line);
    if (isComment(code) || code == "{" || indentOf(line) >= indent) continue;
    indent = indentOf(line);
    if (line <= first && opensLoop(code)) return line;
    if (code.starts_with("def ") || code.starts_with("async def ")) break;
  }
  return 0;
}

}  // namespace

LoopBody loopBodyOf(const Stacks& stacks, StackId first, StackId last) {
  LoopBody body{.lastLine = stacks[stacks.callerOf(last) == stacks.callerOf(first) ? last : first].line};
  for (StackId stack = first; stack != StackId::None; stack = stacks.callerOf(stack)) {
    if (stacks[stack].owner == stacks[first].owner) body.frames.push_back(stacks[stack]);
  }
  return body;
}

std::optional<Frame> loopAround(Frame frame, std::uint32_t otherLine, const SourceText& text) {
  frame.line = headerAround(text, std::min(frame.line, otherLine), std::max(frame.line, otherLine));
  return frame.line == 0 ? std::nullopt : std::optional(std::move(frame));
}

LoopLine loopLineOf(const LoopBody& body, const Records& records, const fs::path& sourceFolder) {
  SourceFinder sources(sourceFolder);
  for (const Frame& frame :
       body.libraryFunction.empty() ? std::span(body.frames) : std::span<const Frame>()) {
    const SourceText* text = sources.find(records, frame.file);
    if (text == nullptr || text->match == SourceText::Match::Changed) break;
    if (auto header = loopAround(frame, &frame == body.frames.data() ? body.lastLine : frame.line, *text)) {
      return {std::move(*header), true};
    }
  }
  return {body.frames.front()};
}

}  // namespace overlapse
