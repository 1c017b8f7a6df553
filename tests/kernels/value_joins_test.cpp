#include "kernels/tracer/value_joins.h"

#include <cuda.h>
#include <gmock/gmock.h>

namespace overlapse::test {
namespace {

using testing::ElementsAre;
using tracer::ValueJoins;

constexpr std::uint64_t kFlag = 0x1000;

TEST(ValueJoins, EachConditionIsCudasOwn) {
  using Wait = ValueJoins::Wait;
  EXPECT_TRUE((Wait{5, CU_STREAM_WAIT_VALUE_GEQ | CU_STREAM_WAIT_VALUE_FLUSH}).endsAt(6));
  EXPECT_FALSE((Wait{5, CU_STREAM_WAIT_VALUE_GEQ}).endsAt(4));
  EXPECT_TRUE((Wait{0xffffffff, CU_STREAM_WAIT_VALUE_GEQ}).endsAt(1));
  EXPECT_FALSE((Wait{0xffffffff, CU_STREAM_WAIT_VALUE_GEQ, true}).endsAt(1));
  EXPECT_FALSE((Wait{5, CU_STREAM_WAIT_VALUE_EQ | CU_STREAM_WAIT_VALUE_FLUSH}).endsAt(6));
  EXPECT_TRUE((Wait{6, CU_STREAM_WAIT_VALUE_AND}).endsAt(2));
  EXPECT_FALSE((Wait{6, CU_STREAM_WAIT_VALUE_AND}).endsAt(9));
  EXPECT_TRUE((Wait{0xfffffffe, CU_STREAM_WAIT_VALUE_NOR}).endsAt(0));
  EXPECT_FALSE((Wait{0xfffffffe, CU_STREAM_WAIT_VALUE_NOR}).endsAt(1));
}

TEST(ValueJoins, AWaitIsForTheFirstWriteThatIsEnough) {
  ValueJoins joins;
  for (const std::uint64_t value : {1U, 2U, 3U}) joins.write(kFlag, value, 10 + value);
  joins.write(kFlag + 4, 2, 20);
  EXPECT_EQ(joins.wait(kFlag, 7, {2}, 30), 12);
  EXPECT_EQ(joins.wait(kFlag, 8, {2}, 31), 12);
  EXPECT_EQ(joins.wait(kFlag, 7, {3}, 32), 13);
}

TEST(ValueJoins, OneWriteEndsTheEarlierWaitsOfSeveralStreams) {
  ValueJoins joins;
  EXPECT_EQ(joins.wait(kFlag, 7, {2}, 1), 1);
  EXPECT_EQ(joins.wait(kFlag, 8, {2}, 2), 2);
  EXPECT_THAT(joins.write(kFlag, 1, 3), ElementsAre(3));
  EXPECT_THAT(joins.write(kFlag, 2, 4), ElementsAre(1, 2));
}

TEST(ValueJoins, AFlagThatAKernelSetsBackIsWaitedForAnew) {
  ValueJoins joins;
  for (std::uint64_t round = 1; round <= 3; ++round) {
    EXPECT_EQ(joins.wait(kFlag, 7, {1}, round), round);
    EXPECT_THAT(joins.write(kFlag, 1, 10 + round), ElementsAre(round));
  }
}

}  // namespace
}  // namespace overlapse::test
