#pragma once

#include <cstdint>
#include <cstring>

namespace overlapse::tracer {

/// In the traced process.
using Address = std::uintptr_t;

struct AddressRange {
  Address start = 0;
  Address end = 0;

  [[nodiscard]] bool contains(Address address) const { return start <= address && address < end; }
};

/// For memory that is known to be there.
template <typename Value>
Value valueAt(Address address) {
  Value value{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

/// Adds a value to a hash. Stacks are told apart by such hashes alone: of a million, two are equal by chance
/// in one run of thirty million.
constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E37'79B9'7F4A'7C15U;
  return hash ^ (hash >> 32U);
}

}  // namespace overlapse::tracer
