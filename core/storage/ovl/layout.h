#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

// What the writer and the reader of record blocks agree on. docs/formats.md names each column.
namespace overlapse::ovl {

/// Stands for a value that was not recorded.
inline constexpr std::int64_t kAbsent = std::numeric_limits<std::int64_t>::min();

// A later release may append columns to a block; a reader takes those that it knows.
inline constexpr std::size_t kShapeColumns = 15;
inline constexpr std::size_t kStreamColumns = 8;
inline constexpr std::size_t kThreadColumns = 4;
inline constexpr std::size_t kSpanColumns = 6;
inline constexpr std::size_t kSyncColumns = 6;
inline constexpr std::size_t kMemoryColumns = 6;
inline constexpr std::size_t kMigrationColumns = 4;
inline constexpr std::size_t kDroppedColumns = 1;

}  // namespace overlapse::ovl
