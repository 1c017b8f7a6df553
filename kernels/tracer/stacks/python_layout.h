#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "kernels/tracer/stacks/address.h"

namespace overlapse::tracer {

/// Where one release of CPython keeps what the tracer reads, in bytes from the start of each structure. The
/// members are named as in CPython's own headers.
struct PythonLayout {
  /// 12 for Python 3.12.
  int minor = 0;

  struct {
    std::size_t threadsHead = 0;
    std::size_t collecting = 0;
  } interpreter;

  struct {
    std::size_t next = 0;
    std::size_t threadId = 0;
    /// In 3.11 and 3.12 it is that of `cframe`, which has the frame at `inCframe`.
    std::size_t currentFrame = 0;
    std::optional<std::size_t> inCframe;
    /// From 3.12. Before, the runtime has one current thread, which is the one with the GIL.
    std::optional<std::size_t> status;
  } thread;

  struct {
    std::size_t previous = 0;
    std::size_t code = 0;
    /// Until 3.10 it holds a number, and since then a pointer into the code.
    std::size_t instruction = 0;
    /// From 3.12, whose interpreter puts frames of its own between the program's.
    std::optional<std::size_t> owner;
  } frame;

  struct {
    std::size_t filename = 0;
    /// From 3.11 the qualified name.
    std::size_t name = 0;
    std::size_t linetable = 0;
    std::size_t firstlineno = 0;
    std::size_t instructions = 0;
  } code;
};

/// `version` is what Py_GetVersion() gives, and `runtime` the address of _PyRuntime. Nothing for a release
/// before 3.9 or after 3.15, an alpha or a beta, or a free-threaded build.
std::optional<PythonLayout> layoutOfPython(std::string_view version, Address runtime);

}  // namespace overlapse::tracer
