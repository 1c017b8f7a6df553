#include "kernels/tracer/stacks/stack_changes_linux.h"

#include <algorithm>

namespace overlapse::tracer {
namespace {

constexpr Address kPage = 4096;

}  // namespace

StackChanges::StackChanges(AddressRange stack, Address depth) {
  constexpr Address kReach = Address{96} << 10U;
  if (!stack.contains(depth)) return;
  window_ = {std::max(stack.start, (depth - kReach) / kPage * kPage), std::min(stack.end, depth + kReach)};
}

std::optional<std::vector<Address>> StackChanges::look(StackWalker& walker, AddressRange stop) {
  before_.swap(now_);
  // The first thread's stack is mapped only as far as it has grown.
  Address start = window_.start;
  for (; start < window_.end; start += kPage) {
    now_.resize((window_.end - start) / sizeof(Address));
    if (copyIfReadable(start, {reinterpret_cast<char*>(now_.data()), now_.size() * sizeof(Address)})) break;
  }
  if (start >= window_.end || now_.size() != before_.size()) return std::nullopt;
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(now_, before_).in1 - now_.begin());
  if (same == now_.size()) return std::nullopt;
  return walker.fromPlace(start + (same * sizeof(Address)), {start, now_}, stop);
}

}  // namespace overlapse::tracer
