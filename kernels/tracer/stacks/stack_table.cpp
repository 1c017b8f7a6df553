#include "kernels/tracer/stacks/stack_table.h"

#include <algorithm>
#include <ranges>

#include "core/base/files.h"

namespace overlapse::tracer {
namespace {

bool isOfTracing(const Binary& binary) {
  const std::string name = fs::path(binary.path).filename().string();
  return std::ranges::any_of(spellings("overlapse-tracer", "libcupti", "cupti64_", "libcuda.so", "nvcuda"),
                             [&](std::string_view sign) { return name.find(sign) != std::string::npos; });
}

}  // namespace

FrameId StackTable::add(const Frame& frame) {
  const std::string& file = frame.kind == FrameKind::Python ? frame.file : frame.binary;
  if (!stamps_.contains(file)) {
    stamps_[file] = stampOfFile(file);
    newFiles_.push_back(file);
  }
  return stacks_.intern(frame);
}

std::optional<StackId> StackTable::pushPython(const PythonReader& python, CheckedMemory& memory,
                                              StackId caller, std::span<const PythonFrame> frames) {
  std::vector<std::uint64_t> identities;
  for (const PythonFrame& frame : frames) identities.push_back(python.identify(memory, frame));
  if (std::ranges::count(identities, 0U) > 0) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  if (stacks_.size() >= kMostStacks) return StackId::None;
  for (std::size_t i = frames.size(); i-- > 0;) {
    auto known = pythonFrames_.find(identities[i]);
    if (known == pythonFrames_.end()) {
      const auto frame = python.describe(frames[i]);
      if (!frame) return std::nullopt;
      known = pythonFrames_.emplace(identities[i], add(*frame)).first;
    }
    caller = stacks_.push(caller, known->second);
  }
  return caller;
}

std::optional<FrameId> StackTable::frameAt(Address address) {
  const auto holds = [&](const Binary& binary) { return binary.range.contains(address); };
  if (std::ranges::none_of(binaries_, holds)) binaries_ = loadedBinaries();
  const auto binary = std::ranges::find_if(binaries_, holds);
  if (binary == binaries_.end()) return stacks_.intern({});
  if (isOfTracing(*binary)) return std::nullopt;
  // The call is the instruction before the one that it returns to.
  return add({.binary = binary->path, .address = address - 1 - binary->bias});
}

StackId StackTable::pushAddresses(StackId caller, std::span<const Address> returnAddresses,
                                  std::uint64_t unloads, bool mayAdd) {
  if (std::exchange(unloads_, unloads) != unloads) {
    binaries_.clear();
    nativeFrames_.clear();
  }
  for (const Address address : returnAddresses | std::views::reverse) {
    if (!mayAdd && !nativeFrames_.contains(address)) break;
    const auto [known, isNew] = nativeFrames_.try_emplace(address);
    if (isNew) known->second = frameAt(address);
    if (!known->second) continue;
    if (!mayAdd && !stacks_.has(caller, *known->second)) break;
    caller = stacks_.push(caller, *known->second);
  }
  return caller;
}

StackId StackTable::pushNative(StackId caller, std::span<const Address> returnAddresses,
                               std::uint64_t unloads) {
  const std::scoped_lock lock(mutex_);
  return stacks_.size() >= kMostStacks ? StackId::None
                                       : pushAddresses(caller, returnAddresses, unloads, true);
}

StackId StackTable::pushSampled(StackId caller, std::span<const Address> returnAddresses) {
  const std::uint64_t unloads = loaderCounts().unloads;
  const std::scoped_lock lock(mutex_);
  const std::uint32_t before = stacks_.size();
  const StackId stack = pushAddresses(caller, returnAddresses, unloads,
                                      sampledStacks_ < kMostStacks / 4 && before < kMostStacks);
  sampledStacks_ += stacks_.size() - before;
  return stack;
}

StackId StackTable::callerOf(StackId stack, std::size_t levels) {
  const std::scoped_lock lock(mutex_);
  for (; levels > 0; --levels) stack = stacks_.callerOf(stack);
  return stack;
}

void StackTable::copyNewInto(Records& records) {
  const std::scoped_lock lock(mutex_);
  Stacks& copy = records.stacks;
  while (copy.frames().size() < stacks_.frames().size()) {
    copy.intern(stacks_.frames()[static_cast<FrameId>(copy.frames().size())]);
  }
  while (copy.size() < stacks_.size()) {
    const StackId stack{copy.size()};
    copy.push(stacks_.callerOf(stack), stacks_.topOf(stack));
  }
  for (const std::string& file : std::exchange(newFiles_, {})) records.sources[file] = {stamps_[file]};
}

}  // namespace overlapse::tracer
