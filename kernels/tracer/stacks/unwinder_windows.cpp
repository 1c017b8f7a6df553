#include <algorithm>
#include <array>

#include "core/base/win32.h"
#include "kernels/tracer/stacks/unwinder.h"

namespace overlapse::tracer {

struct Unwinder::Known {
  std::array<Address, kMostFrames> returnAddresses{};
};

Unwinder::Unwinder() : known_(std::make_unique<Known>()) {}
Unwinder::~Unwinder() = default;

std::span<const Address> Unwinder::unwind(AddressRange stop) {
  auto& all = known_->returnAddresses;
  const std::span found(
      all.data(), RtlCaptureStackBackTrace(0, kMostFrames, reinterpret_cast<PVOID*>(all.data()), nullptr));
  return {found.begin(),
          std::ranges::find_if(found, [&](Address address) { return stop.contains(address); })};
}

void Unwinder::forget() {
  *known_ = {};
}

}  // namespace overlapse::tracer
