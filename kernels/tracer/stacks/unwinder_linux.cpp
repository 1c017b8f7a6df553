#include <algorithm>
#include <unordered_map>
#include <vector>

#include <unwind.h>

#include "kernels/tracer/stacks/unwinder.h"

// The compiler's unwinder takes about 400 ns a frame, and a program makes its calls from few stacks. So each
// stack is unwound once, and where its return addresses lie is kept. A later call from the same depth is
// checked against those, from the innermost outwards: a return address fixes the size of the frame that it
// returns to, and so where the next one lies. That takes about 1 ns a frame.
namespace overlapse::tracer {

// NOLINTNEXTLINE(misc-use-internal-linkage): Unwinder::Known holds them.
struct Slot {
  /// 0 if it was not found in memory.
  Address place = 0;
  Address returnsTo = 0;

  bool operator==(const Slot&) const = default;
};

namespace {

constexpr std::size_t kMostKnownStacks = 1U << 15U;

struct Walk {
  /// Frames below this are those of the unwinding itself.
  Address floor = 0;
  AddressRange stop;
  std::vector<Slot> slots;
};

_Unwind_Reason_Code addSlot(_Unwind_Context* context, void* state) {
  Walk& walk = *static_cast<Walk*>(state);
  const Address top = _Unwind_GetCFA(context);
  Slot slot{0, _Unwind_GetIP(context)};
  if (top <= walk.floor && walk.slots.empty()) return _URC_NO_REASON;
  if (slot.returnsTo == 0) return _URC_END_OF_STACK;
  // On x86 it is the topmost word of the frame that returns. On Arm it lies further down.
  constexpr Address kLargestFrame = Address{1} << 16U;
  for (Address place = top - sizeof(Address);
       place >= walk.floor && top - place < kLargestFrame && slot.place == 0; place -= sizeof(Address)) {
    if (valueAt<Address>(place) == slot.returnsTo) slot.place = place;
  }
  walk.floor = top;
  walk.slots.push_back(slot);
  return walk.stop.contains(slot.returnsTo) || walk.slots.size() == Unwinder::kMostFrames ? _URC_END_OF_STACK
                                                                                          : _URC_NO_REASON;
}

}  // namespace

struct Unwinder::Known {
  struct Stack {
    std::vector<Slot> slots;
    std::vector<Address> returnAddresses;
    /// That many of the first slots are those of the stack that leads here.
    std::size_t shared = 0;
  };

  /// By the depth of the call, or by where the check of another stack failed and what it found there.
  std::unordered_map<std::uint64_t, Stack> stacks;
  Stack unkept;
};

Unwinder::Unwinder() : known_(std::make_unique<Known>()) {}
Unwinder::~Unwinder() = default;

[[gnu::noinline]] std::span<const Address> Unwinder::unwind(AddressRange stop) {
  const auto floor = reinterpret_cast<Address>(__builtin_frame_address(0));
  if (known_->stacks.size() >= kMostKnownStacks) forget();
  std::uint64_t key = mixed(floor, stop.start);
  std::span<const Slot> checked;
  for (auto found = known_->stacks.find(key); found != known_->stacks.end();
       found = known_->stacks.find(key)) {
    const auto& [slots, returnAddresses, shared] = found->second;
    const auto other =
        std::find_if(slots.begin() + static_cast<std::ptrdiff_t>(shared), slots.end(),
                     [](const Slot& slot) { return valueAt<Address>(slot.place) != slot.returnsTo; });
    if (other == slots.end()) return returnAddresses;
    checked = {slots.begin(), other};
    key = mixed(mixed(key, other->place), valueAt<Address>(other->place));
  }

  Walk walk{floor, stop};
  walk.slots.reserve(kMostFrames);
  _Unwind_Backtrace(addSlot, &walk);
  Known::Stack stack{
      .slots = walk.slots,
      .shared = static_cast<std::size_t>(std::ranges::mismatch(checked, walk.slots).in1 - checked.begin())};
  for (const Slot& slot : walk.slots) {
    if (!stop.contains(slot.returnsTo)) stack.returnAddresses.push_back(slot.returnsTo);
  }
  const bool canBeChecked = !walk.slots.empty() && std::ranges::count(walk.slots, 0U, &Slot::place) == 0;
  return ((canBeChecked ? known_->stacks[key] : known_->unkept) = std::move(stack)).returnAddresses;
}

void Unwinder::forget() {
  known_->stacks.clear();
}

}  // namespace overlapse::tracer
