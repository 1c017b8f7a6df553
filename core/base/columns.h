#pragma once

#include <cstddef>
#include <vector>

#include "core/base/system.h"

namespace overlapse {

/// std::vector::reserve, for one that can have a row for each record.
template <typename Value>
void reserveColumn(std::vector<Value>& column, std::size_t rows) {
  column.reserve(rows);
  preferHugePages(column.data(), column.capacity() * sizeof(Value));
}

}  // namespace overlapse
