#pragma once

#include <compare>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/spelling.h"
#include "core/trace/ids.h"

namespace overlapse {

// Capture files store these enums by number: add values at the end only.

/// An Operator and a Module are PyTorch's: aten::mm, or an nn.Module.
enum class FrameKind : std::uint8_t { Native, Python, Operator, Module };
template <>
inline constexpr auto kSpellings<FrameKind> = spellings("native", "python", "operator", "module");

/// Who wrote a frame's code.
enum class Owner : std::uint8_t {
  /// The system, a standard library, the CUDA toolkit, a framework such as PyTorch, or a code generator.
  Platform,
  /// Any other installed package.
  Package,
  User,
};
template <>
inline constexpr auto kSpellings<Owner> = spellings("platform", "package", "user");

/// Text that is unknown is empty, and a number 0.
struct Frame {
  FrameKind kind = FrameKind::Native;
  Owner owner = Owner::Platform;
  std::string function;
  /// Relative to the working folder or to its package, with forward slashes.
  std::string file;
  std::uint32_t line = 0;
  /// The program or library that holds native code, and the address in that file.
  std::string binary;
  std::uint64_t address = 0;
  /// The sizes of an operator's inputs.
  std::string shapes;

  auto operator<=>(const Frame&) const = default;
};

/// All call stacks of a trace as one tree, so that a record spends four bytes on its stack. A stack's id is
/// higher than its caller's.
class Stacks {
public:
  FrameId intern(const Frame& frame);
  /// The stack in which `caller` has called `frame`.
  StackId push(StackId caller, FrameId frame);
  StackId push(StackId caller, const Frame& frame) { return push(caller, intern(frame)); }
  [[nodiscard]] bool has(StackId caller, FrameId frame) const {
    return stackIds_.contains(keyOf(caller, frame));
  }

  // These two are not for StackId::None.
  [[nodiscard]] FrameId topOf(StackId stack) const { return nodes_[stack].frame; }
  [[nodiscard]] const Frame& operator[](StackId stack) const { return frames_[topOf(stack)]; }

  [[nodiscard]] StackId callerOf(StackId stack) const { return nodes_[stack].caller; }
  /// The stack and each of its callers, the outermost first.
  [[nodiscard]] std::vector<StackId> pathTo(StackId stack) const;

  /// Whether their top frames can be one call of a function, at the same line or at two.
  [[nodiscard]] bool isOneCall(StackId a, StackId b) const {
    return callerOf(a) == callerOf(b) &&
           (a == b || (!(*this)[a].function.empty() && (*this)[a].function == (*this)[b].function));
  }

  // These two take time by the logarithm of the depth.
  /// The innermost stack that both are in, or None.
  [[nodiscard]] StackId commonCallerOf(StackId a, StackId b) const;
  /// The stack that `caller` has called on the way to `stack`; `stack` itself if they are the same.
  [[nodiscard]] StackId calleeTowards(StackId caller, StackId stack) const;

  [[nodiscard]] const Table<FrameId, Frame>& frames() const { return frames_; }
  /// Ids are below this.
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }
  [[nodiscard]] bool empty() const { return size() == 1; }

  Stacks() { nodes_.add({}); }

private:
  struct Node {
    StackId caller = StackId::None;
    FrameId frame{};
    std::uint32_t depth = 0;
    /// A caller 2^k - 1 levels up, where k depends on the depth alone, as in a skew-binary list.
    StackId jump = StackId::None;
  };

  static std::uint64_t keyOf(StackId caller, FrameId frame) {
    return (std::uint64_t{number(caller)} << 32U) | number(frame);
  }

  /// The stack itself, or its caller at that depth.
  [[nodiscard]] StackId atMostDeep(StackId stack, std::uint32_t depth) const;

  Table<FrameId, Frame> frames_;
  Table<StackId, Node> nodes_;
  std::map<Frame, FrameId> frameIds_;
  std::unordered_map<std::uint64_t, StackId> stackIds_;
};

/// Its function or, without a name, its address: "libcuda.so.1+0x2f10".
std::string functionLabel(const Frame& frame);
/// "train.py:52", or the binary of a frame that has no file. Empty for an operator.
std::string placeLabel(const Frame& frame);

}  // namespace overlapse
