#include "core/storage/ovl/columns.h"

#include "core/storage/ovl/blocks.h"

namespace overlapse::ovl {
namespace {

constexpr std::uint64_t kMore = 0x80;
constexpr std::size_t kMaxStrings = kMaxBlockRows;

void putVarint(std::uint64_t value, std::string& bytes) {
  for (; value >= kMore; value >>= 7U) bytes.push_back(static_cast<char>(value | kMore));
  bytes.push_back(static_cast<char>(value));
}

inline std::uint64_t takeVarint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= (byte & ~kMore) << shift;
    if (byte < kMore) return value;
  }
  throw Damage("a column ends within a number");
}

}  // namespace

std::string joinStrings(std::span<const std::string> strings) {
  std::string payload;
  for (const std::string& string : strings) {
    putVarint(string.size(), payload);
    payload += string;
  }
  return payload;
}

std::vector<std::string_view> splitStrings(std::string_view payload) {
  std::vector<std::string_view> strings;
  while (!payload.empty()) {
    const std::uint64_t size = takeVarint(payload);
    if (size > payload.size() || strings.size() == kMaxStrings) {
      throw Damage("a block is longer than it says");
    }
    strings.push_back(payload.substr(0, size));
    payload.remove_prefix(size);
  }
  return strings;
}

// Differences wrap around in unsigned arithmetic, so every int64 survives.

void encodeColumn(std::span<const std::int64_t> values, std::string& bytes) {
  std::uint64_t previous = 0;
  for (const std::int64_t value : values) {
    const std::uint64_t delta = static_cast<std::uint64_t>(value) - previous;
    previous += delta;
    putVarint((delta << 1U) ^ (0 - (delta >> 63U)), bytes);
  }
}

void decodeColumn(std::string_view bytes, std::span<std::int64_t> values) {
  std::uint64_t previous = 0;
  for (std::int64_t& value : values) {
    const std::uint64_t zigzag = takeVarint(bytes);
    previous += (zigzag >> 1U) ^ (0 - (zigzag & 1U));
    value = static_cast<std::int64_t>(previous);
  }
  if (!bytes.empty()) throw Damage("a column has more values than its block has rows");
}

}  // namespace overlapse::ovl
