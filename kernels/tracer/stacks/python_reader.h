#pragma once

#include <string>
#include <vector>

#include "core/trace/stacks/stacks.h"
#include "kernels/tracer/stacks/checked_memory.h"
#include "kernels/tracer/stacks/python_layout.h"

namespace overlapse::tracer {

/// A function of Python's that is running.
struct PythonFrame {
  Address code = 0;
  /// In bytes.
  std::int64_t instruction = 0;

  bool operator==(const PythonFrame&) const = default;
};

struct PythonThread {
  Address state = 0;
  /// As threading.get_ident() gives it.
  std::uint64_t ident = 0;
  bool holdsGil = false;
};

/// Reads the CPython of this process from its memory. It never takes the GIL, runs no Python and changes
/// nothing. `Memory` is DirectMemory or CheckedMemory. Any thread may call it.
class PythonReader {
public:
  /// Of deeper stacks the outermost frames are left out.
  static constexpr std::size_t kMostFrames = 1024;

  /// Nothing if there is no CPython here. Throws RunError for one that it cannot read.
  static std::optional<PythonReader> find();

  /// The state of the calling thread; 0 if it has none, or Python is shutting down.
  [[nodiscard]] Address ownThread() const;
  /// Of the main interpreter.
  [[nodiscard]] std::vector<PythonThread> threads(CheckedMemory& memory) const;
  /// Whether the thread with the GIL is collecting garbage.
  [[nodiscard]] bool isCollecting(CheckedMemory& memory) const;

  /// Replaces `frames` with those of a thread, the innermost first.
  template <typename Memory>
  void readFrames(Memory& memory, Address thread, std::vector<PythonFrame>& frames) const;
  /// A hash that still tells frames apart after their code was freed and other code took its address. It is 0
  /// if there is no code there.
  template <typename Memory>
  [[nodiscard]] std::uint64_t identify(Memory& memory, PythonFrame frame) const;
  /// Whether it is of a generator or a coroutine, which forgets its caller whenever it yields.
  [[nodiscard]] bool canYield(CheckedMemory& memory, PythonFrame frame) const;
  /// With the file as Python has it. Nothing if the code has gone meanwhile.
  [[nodiscard]] std::optional<Frame> describe(PythonFrame frame) const;

  /// Of the interpreter's own machine code.
  [[nodiscard]] AddressRange binary() const { return binary_; }
  /// It holds the GIL's lock, and no other that a thread waits for.
  [[nodiscard]] AddressRange runtime() const { return runtime_; }

private:
  [[nodiscard]] std::optional<std::string> textAt(CheckedMemory& memory, Address object) const;

  PythonLayout layout_;
  AddressRange binary_;
  AddressRange runtime_;
  Address codeType_ = 0;
  Address textType_ = 0;
  Address (*thisThreadState_)() = nullptr;
  Address (*currentThreadState_)() = nullptr;
  Address (*mainInterpreter_)() = nullptr;
  int (*isFinalizing_)() = nullptr;
};

}  // namespace overlapse::tracer
