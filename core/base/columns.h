#pragma once

#include <cstddef>
#include <vector>

namespace overlapse {

/// Asks the system to back this memory with huge pages, if it is large. Filling a column then takes a
/// fraction of the page faults, and searching it of the TLB misses; both would otherwise dominate.
void preferHugePages(void* memory, std::size_t bytes);

/// std::vector::reserve, for one that can have a row for each record.
template <typename Value>
void reserveColumn(std::vector<Value>& column, std::size_t rows) {
  column.reserve(rows);
  preferHugePages(column.data(), column.capacity() * sizeof(Value));
}

}  // namespace overlapse
