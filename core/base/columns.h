#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/base/system.h"

namespace overlapse {

/// std::vector::reserve, for one that can have a row for each record.
template <typename Value>
void reserveColumn(std::vector<Value>& column, std::size_t rows) {
  column.reserve(rows);
  preferHugePages(column.data(), column.capacity() * sizeof(Value));
}

/// std::vector::push_back, for such a column whose size is not known beforehand.
template <typename Value>
void appendTo(std::vector<Value>& column, std::type_identity_t<Value> value) {
  if (column.size() == column.capacity()) {
    // The pages are asked for before the copy touches them.
    std::vector<Value> larger;
    reserveColumn(larger, (2 * column.size()) + 1);
    larger.assign(column.begin(), column.end());
    column = std::move(larger);
  }
  column.push_back(std::move(value));
}

}  // namespace overlapse
