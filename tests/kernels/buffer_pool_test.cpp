#include "kernels/tracer/buffer_pool.h"

#include <gtest/gtest.h>

namespace overlapse::tracer {
namespace {

TEST(BufferPool, GoesOnWithSmallBuffersAndThenRunsOut) {
  BufferPool pool(1, 2);
  pool.stockUp();
  EXPECT_EQ(pool.take().size(), BufferPool::kLargeBytes);
  EXPECT_EQ(pool.take().size(), BufferPool::kSmallBytes);
  EXPECT_EQ(pool.take().size(), BufferPool::kSmallBytes);
  EXPECT_TRUE(pool.take().empty());
}

TEST(BufferPool, HandsBuffersBackZeroed) {
  BufferPool pool(1, 0);
  const auto first = pool.take();
  first[99] = 7;
  pool.giveBack(first, 100);
  ASSERT_EQ(pool.take().data(), first.data());
  EXPECT_EQ(first[99], 0);
}

TEST(BufferPool, WaitsOnlyForThoseThatWereOut) {
  BufferPool pool(2, 0);
  const auto before = pool.take();
  pool.markThoseOut();
  ASSERT_FALSE(pool.take().empty());
  EXPECT_FALSE(pool.markedAreBack());
  pool.giveBack(before, 0);
  EXPECT_TRUE(pool.markedAreBack());
}

}  // namespace
}  // namespace overlapse::tracer
