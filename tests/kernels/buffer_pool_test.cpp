#include "kernels/tracer/buffer_pool.h"

#include <gtest/gtest.h>

namespace overlapse::tracer {
namespace {

TEST(BufferPool, RunsOutAtItsLimitAndHandsBuffersBackZeroed) {
  BufferPool pool(2);
  pool.stockUp();
  std::uint8_t* const first = pool.take();
  ASSERT_NE(first, nullptr);
  EXPECT_NE(pool.take(), nullptr);
  EXPECT_EQ(pool.take(), nullptr);

  first[99] = 7;
  pool.giveBack(first, 100);
  ASSERT_EQ(pool.take(), first);
  EXPECT_EQ(first[99], 0);
}

}  // namespace
}  // namespace overlapse::tracer
