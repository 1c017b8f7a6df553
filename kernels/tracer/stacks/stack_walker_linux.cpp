#include "kernels/tracer/stacks/stack_walker_linux.h"

#include <algorithm>

#include "core/trace/stacks/code_paths.h"
#include "core/trace/stacks/machine_code.h"
#include "kernels/tracer/stacks/unwinder.h"

namespace overlapse::tracer {
namespace {

constexpr std::size_t kMostStarts = 256;
constexpr Address kLongestSearch = Address{1} << 16U;

/// Empty if that cannot be read.
std::string codeAt(Address start, std::size_t size) {
  std::string code(size, '\0');
  return copyIfReadable(start, code) ? code : std::string();
}

/// Where a call of that address gets to, if that is only the linker's stub for another library's function.
Address behindStub(Address address, CheckedMemory& memory) {
  const auto slot = slotOfStub(codeAt(address, kLongestStub), address);
  return slot ? memory.read<Address>(*slot) : address;
}

}  // namespace

void StackWalker::begin(StackCopy copy, AddressRange stop) {
  constexpr std::size_t kMostLeads = 1U << 16U;
  if (rules_.refresh() || leads_.size() > kMostLeads) {
    callees_.clear();
    leads_.clear();
  }
  memory_.forget();
  copy_ = copy;
  stop_ = stop;
  starts_ = 0;
}

Address StackWalker::wordAt(Address place) {
  const std::size_t index = (place - copy_.start) / sizeof(Address);
  return index < copy_.words.size() ? copy_.words[index] : memory_.read<Address>(place);
}

std::optional<Address> StackWalker::valueOf(FrameRule::Value value, const Registers& registers, Address top) {
  using enum FrameRule::Value::Is;
  const auto offset = static_cast<Address>(value.offset);
  if (value.is == InFrame) return wordAt(top + offset);
  const std::optional<Address> base = registers.at(value.base);
  if (!base || (value.is != InMemory && value.is != Sum)) return std::nullopt;
  return value.is == Sum ? *base + offset : wordAt(*base + offset);
}

bool StackWalker::leave(const FrameRule& rule, Walk& walk) {
  const Registers own = walk.registers;
  const std::optional<Address> top = valueOf(rule.top, own, 0);
  // A signal's handler can run on a stack of its own.
  if (!top || (*top <= own[kStackPointer] && !rule.isOfSignal)) return false;
  for (std::size_t i = 0; i < kRegisterCount; ++i) {
    const FrameRule::Value value = rule.registers.at(i);
    if (value.is != FrameRule::Value::Is::Unchanged) walk.registers.at(i) = valueOf(value, own, *top);
  }
  walk.registers[kStackPointer] = top;
  walk.wasInterrupted = rule.isOfSignal;
  const std::optional<Address> returnAddress = walk.registers[kProgramCounter];
  if (!returnAddress || walk.checkedCalls == 0) return returnAddress.has_value();
  --walk.checkedCalls;
  return canHaveCalled(*returnAddress, rule.function.start);
}

bool StackWalker::follow(Walk walk, std::vector<Address>& frames) {
  while (frames.size() < Unwinder::kMostFrames) {
    const Address instruction = *walk.registers[kProgramCounter] - (walk.wasInterrupted ? 0 : 1);
    if (stop_.contains(instruction)) return true;
    const FrameRule* rule = rules_.at(instruction);
    // The compiler's unwinder ends at code without tables too, as at the bottom of a coroutine.
    if (rule == nullptr) {
      frames.push_back(instruction + 1);
      return frames.size() > 1 && walk.checkedCalls == 0 && rules_.binaryAt(instruction) != nullptr;
    }
    // Its lines are never looked up, so each instruction would only make one more stack.
    const bool isNameless = walk.wasInterrupted && isInstalledBinary(rules_.binaryAt(instruction)->path);
    frames.push_back((isNameless ? rule->function.start : instruction) + 1);
    if (rule->registers[kProgramCounter].is == FrameRule::Value::Is::Unknown) return true;
    if (rule->top.base == kFramePointer && !walk.registers[kFramePointer]) {
      return followWithoutFramePointer(walk, *rule, frames);
    }
    if (!leave(*rule, walk)) return false;
  }
  return true;
}

// The register points somewhere into the frame, so each place is tried.
bool StackWalker::followWithoutFramePointer(Walk walk, const FrameRule& rule, std::vector<Address>& frames) {
  const Address bottom = *walk.registers[kStackPointer];
  const std::size_t known = frames.size();
  walk.checkedCalls = std::max<std::size_t>(walk.checkedCalls, 2);
  for (Address place = bottom; place - bottom < kLongestSearch && starts_ < kMostStarts;
       place += sizeof(Address)) {
    walk.registers[kFramePointer] = place;
    Walk tried = walk;
    if (!leave(rule, tried)) continue;
    ++starts_;
    if (follow(tried, frames)) return true;
    frames.resize(known);
  }
  return false;
}

std::vector<Address> StackWalker::fromRegisters(const Registers& registers, StackCopy copy,
                                                AddressRange stop) {
  begin(copy, stop);
  std::vector<Address> frames;
  // Code that was written by hand or at run time, as in the maths libraries, has no tables or wrong ones.
  return follow({registers, true}, frames) ? frames : fromPlace(*registers[kStackPointer], copy, stop);
}

std::vector<Address> StackWalker::fromPlace(Address place, StackCopy copy, AddressRange stop) {
  begin(copy, stop);
  std::vector<Address> frames;
  for (; place < copy.start + copy.words.size_bytes() && starts_ < kMostStarts; place += sizeof(Address)) {
    if (!calleeBefore(wordAt(place))) continue;
    ++starts_;
    Walk walk{.checkedCalls = Unwinder::kMostFrames};
    walk.registers[kProgramCounter] = wordAt(place);
    walk.registers[kStackPointer] = place + sizeof(Address);
    // A callee that saves it does so first. A search would join any old frame to a call through a pointer.
    walk.registers[kFramePointer] = wordAt(place - sizeof(Address));
    if (follow(walk, frames)) break;
    frames.clear();
  }
  return frames;
}

std::optional<Address> StackWalker::calleeBefore(Address returnAddress) {
  if (rules_.at(returnAddress - 1) == nullptr) return std::nullopt;
  const auto [known, isNew] = callees_.try_emplace(returnAddress);
  const auto call =
      isNew ? callBefore(codeAt(returnAddress - kLongestCall, kLongestCall), returnAddress) : std::nullopt;
  if (call) {
    known->second = call->kind == CallInstruction::Kind::ThroughSlot ? memory_.read<Address>(call->address)
                                                                     : call->address;
  }
  return known->second;
}

bool StackWalker::canHaveCalled(Address returnAddress, Address function) {
  const std::optional<Address> called = calleeBefore(returnAddress);
  if (!called || *called == 0 || *called == function) return called.has_value();
  const auto [known, isNew] = leads_.try_emplace({*called, function});
  if (isNew) known->second = leadsTo(*called, function);
  return known->second;
}

bool StackWalker::leadsTo(Address called, Address function) {
  const Address entered = behindStub(called, memory_);
  const FrameRule* rule = rules_.at(entered);
  if (entered == function || rule == nullptr) return entered == function;
  // A function that ends with a call can jump there instead, and so leave no frame.
  return std::ranges::any_of(
      jumpsOutOf(codeAt(entered, std::min(rule->function.end - entered, kLongestSearch)), entered),
      [&](const Jump& jump) { return behindStub(jump.to, memory_) == function; });
}

}  // namespace overlapse::tracer
