#include "core/trace/stacks/stacks.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/text.h"

namespace overlapse {

FrameId Stacks::intern(const Frame& frame) {
  const auto [known, isNew] = frameIds_.try_emplace(frame);
  if (isNew) known->second = frames_.add(frame);
  return known->second;
}

StackId Stacks::push(StackId caller, FrameId frame) {
  const auto [known, isNew] = stackIds_.try_emplace(keyOf(caller, frame));
  if (!isNew) return known->second;
  const Node outer = nodes_[caller];
  const Node landing = nodes_[outer.jump];
  const bool joinsTwoJumps = outer.depth - landing.depth == landing.depth - nodes_[landing.jump].depth;
  return known->second = nodes_.add({caller, frame, outer.depth + 1, joinsTwoJumps ? landing.jump : caller});
}

StackId Stacks::atMostDeep(StackId stack, std::uint32_t depth) const {
  while (nodes_[stack].depth > depth) {
    const Node& node = nodes_[stack];
    stack = nodes_[node.jump].depth >= depth ? node.jump : node.caller;
  }
  return stack;
}

StackId Stacks::commonCallerOf(StackId a, StackId b) const {
  a = atMostDeep(a, nodes_[b].depth);
  b = atMostDeep(b, nodes_[a].depth);
  while (a != b) {
    const auto step = nodes_[a].jump == nodes_[b].jump ? &Node::caller : &Node::jump;
    a = nodes_[a].*step;
    b = nodes_[b].*step;
  }
  return a;
}

StackId Stacks::calleeTowards(StackId caller, StackId stack) const {
  return atMostDeep(stack, nodes_[caller].depth + 1);
}

std::vector<StackId> Stacks::pathTo(StackId stack) const {
  std::vector<StackId> path;
  for (; stack != StackId::None; stack = callerOf(stack)) path.push_back(stack);
  std::ranges::reverse(path);
  return path;
}

std::string functionLabel(const Frame& frame) {
  if (frame.function.empty() && frame.binary.empty()) return "unknown code";
  return readableName(frame.function.empty() ? fmt::format("{}+{:#x}", frame.binary, frame.address)
                                             : frame.function);
}

std::string placeLabel(const Frame& frame) {
  if (frame.file.empty()) return readableName(frame.binary);
  return frame.line == 0 ? readableName(frame.file)
                         : fmt::format("{}:{}", readableName(frame.file), frame.line);
}

}  // namespace overlapse
