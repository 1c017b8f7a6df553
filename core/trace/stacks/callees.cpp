#include "core/trace/stacks/callees.h"

#include <algorithm>

#include "core/trace/names/call_kinds.h"
#include "core/trace/stacks/code_paths.h"
#include "core/trace/stacks/function_names.h"

namespace overlapse {
namespace {

bool isNativeOfPlatform(const Frame& frame) {
  return frame.kind == FrameKind::Native && frame.owner == Owner::Platform;
}

/// Bindings have the same frames for every function.
bool namesItsWork(const Frame& frame) {
  return !frame.function.empty() && frame.function != kLostCaller &&
         !frame.function.starts_with("pybind11::") && !frame.function.starts_with("nanobind::");
}

}  // namespace

bool isWorthShowing(const Stacks& stacks, StackId stack) {
  const Frame& frame = stacks[stack];
  if (frame.kind != FrameKind::Python || frame.owner != Owner::Platform) return !isNativeOfPlatform(frame);
  const StackId caller = stacks.callerOf(stack);
  return frame.function.ends_with(".forward") ||
         (caller != StackId::None && stacks[caller].owner != Owner::Platform &&
          !frame.function.ends_with("_call_impl"));
}

StackId libraryCallIn(const Stacks& stacks, const Sites& sites, StackId stack) {
  if (sites.of(stack).operatorFrame != StackId::None) return StackId::None;
  StackId inLibrary = StackId::None;
  StackId inRuntime = StackId::None;
  for (; stack != StackId::None && isNativeOfPlatform(stacks[stack]); stack = stacks.callerOf(stack)) {
    const Frame& frame = stacks[stack];
    if (isApiCall(frame.function) || isLaunchStub(frame.function)) return StackId::None;
    if (!namesItsWork(frame)) continue;
    if (isRuntimeBinary(frame.binary)) {
      inRuntime = stack;
    } else if (inLibrary == StackId::None || stacks[inLibrary].binary == frame.binary) {
      inLibrary = stack;
    }
  }
  if (stack == StackId::None) return StackId::None;
  return inLibrary == StackId::None && stacks[stack].kind == FrameKind::Native ? inRuntime : inLibrary;
}

StackId calleeOf(const Stacks& stacks, const Sites& sites, StackId caller, StackId stack) {
  StackId call = StackId::None;
  for (StackId level = caller; level != stack;) {
    level = stacks.calleeTowards(level, stack);
    if (isWorthShowing(stacks, level)) return level;
    if (call == StackId::None && isApiCall(stacks[level].function)) call = level;
  }
  return call == StackId::None ? libraryCallIn(stacks, sites, stack) : call;
}

}  // namespace overlapse
