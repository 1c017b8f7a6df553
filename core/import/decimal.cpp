#include "core/import/decimal.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace overlapse::import {
namespace {

constexpr std::int64_t kLargest = std::int64_t{1} << 62U;

template <typename Value>
std::optional<Value> whole(std::string_view text) {
  Value value{};
  const auto [rest, status] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value);
  return status == std::errc() && rest == std::to_address(text.end()) ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> throughDouble(std::string text, std::int64_t unit) {
  std::ranges::replace(text, ',', '.');
  const auto value = whole<double>(text);
  if (!value || !(std::abs(*value * static_cast<double>(unit)) < static_cast<double>(kLargest))) {
    return std::nullopt;
  }
  return std::llround(*value * static_cast<double>(unit));
}

}  // namespace

std::optional<std::int64_t> scaledDecimal(std::string_view text, std::int64_t unit) {
  const auto mark = text.find_first_not_of("0123456789");
  if (mark == 0 || text.find_first_of("eE") != std::string_view::npos) {
    return throughDouble(std::string(text), unit);
  }
  const auto units = whole<std::int64_t>(text.substr(0, mark));
  const auto fraction =
      mark == std::string_view::npos ? 0 : throughDouble("0" + std::string(text.substr(mark)), unit);
  if (!units || !fraction || *units >= kLargest / unit) return std::nullopt;
  return (*units * unit) + *fraction;
}

std::optional<std::int64_t> sumOf(std::optional<std::int64_t> a, std::optional<std::int64_t> b) {
  if (!a || !b || std::abs(*a) >= kLargest || std::abs(*b) >= kLargest) return std::nullopt;
  return *a + *b;
}

}  // namespace overlapse::import
