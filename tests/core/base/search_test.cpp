#include "core/base/search.h"

#include <vector>

#include <gtest/gtest.h>

namespace overlapse::test {
namespace {

TEST(CountLeading, GivesTheSameCountFromAnyGuess) {
  for (std::size_t size = 0; size <= 40; ++size) {
    for (std::size_t count = 0; count <= size; ++count) {
      std::vector<int> values(count, 0);
      values.resize(size, 1);
      for (std::size_t guess = 0; guess <= size + 2; ++guess) {
        ASSERT_EQ(countLeading<int>(values, guess, [](int value) { return value == 0; }), count)
            << "of " << size << ", from " << guess;
      }
    }
  }
}

}  // namespace
}  // namespace overlapse::test
