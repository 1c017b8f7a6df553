#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "core/storage/ovl/blocks.h"
#include "core/storage/ovl/columns.h"
#include "core/storage/ovl/layout.h"
#include "core/trace/records.h"

// From the integers in a block to the members of a record. What is out of range throws Damage.
namespace overlapse::ovl::decoding {

// Any instant until the year 2116, and any sum or difference of two, fits an int64.
inline constexpr std::int64_t kLatestInstant = (std::int64_t{1} << 62U) - 1;

[[noreturn]] inline void outOfRange() {
  throw Damage("a record holds a value out of range");
}

template <typename Integer>
Integer integer(std::int64_t field) {
  if (!std::in_range<Integer>(field)) outOfRange();
  return static_cast<Integer>(field);
}

template <typename Integer>
std::optional<Integer> optionalInteger(std::int64_t field) {
  return field == kAbsent ? std::nullopt : std::optional(integer<Integer>(field));
}

inline std::size_t below(std::int64_t field, std::size_t limit) {
  if (integer<std::size_t>(field) >= limit) outOfRange();
  return static_cast<std::size_t>(field);
}

template <typename Enum>
Enum enumerator(std::int64_t field) {
  return static_cast<Enum>(below(field, kSpellings<Enum>.size()));
}

inline Correlation correlation(std::int64_t field) {
  return Correlation{integer<std::uint32_t>(field)};
}

inline std::optional<Dim3> dim(std::int64_t x, std::int64_t y, std::int64_t z) {
  if (x == kAbsent) return std::nullopt;
  return Dim3{integer<std::uint32_t>(x), integer<std::uint32_t>(y), integer<std::uint32_t>(z)};
}

template <ColumnCount Count, typename Take>
void readRows(std::string_view payload, std::size_t rows, const Take& take) {
  const auto encoded = splitStrings(payload);
  if (encoded.size() < Count.required) throw Damage("a block lacks columns");
  Columns<Count.known> table(rows);
  for (std::size_t i = 0; i < Count.known; ++i) {
    if (i < encoded.size()) {
      decodeColumn(encoded[i], table.column(i));
    } else {
      std::ranges::fill(table.column(i), kAbsent);
    }
  }
  for (std::size_t row = 0; row < rows; ++row) take(table.get(row));
}

/// The field counts from `first`.
template <typename Id>
Id lookUp(const std::vector<Id>& ids, std::int64_t field, std::size_t first = 0) {
  return ids[first + below(field, ids.size() - first)];
}

template <typename Id>
std::optional<Id> optionalLookUp(const std::vector<Id>& ids, std::int64_t field, std::size_t first = 0) {
  return field == kAbsent ? std::nullopt : std::optional(lookUp(ids, field, first));
}

}  // namespace overlapse::ovl::decoding
