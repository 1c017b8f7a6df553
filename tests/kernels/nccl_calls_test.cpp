#include "kernels/tracer/nccl_calls.h"

#include <gmock/gmock.h>

namespace overlapse::test {
namespace {

using tracer::NcclCalls;
using tracer::NcclLaunch;
using tracer::NcclPayload;

class NcclThread : public testing::Test {
protected:
  std::vector<NcclLaunch> call(std::string_view name, const NcclPayload& payload = {}, unsigned kernels = 0) {
    calls_.begin(name, payload);
    for (unsigned i = 1; i <= kernels; ++i) calls_.launch(Correlation{i});
    return calls_.end(name);
  }

private:
  NcclCalls calls_;
};

TEST_F(NcclThread, ASizeIsTheLargerOfInputAndOutput) {
  for (const auto& [name, bytes] : {std::pair("ncclAllReduce", 100U),
                                    {"ncclBroadcast", 100U},
                                    {"ncclAllGather", 400U},
                                    {"ncclReduceScatter", 400U},
                                    {"ncclAlltoAll", 400U}}) {
    EXPECT_THAT(call(name, {9, 100, 4}, 1), testing::ElementsAre(NcclLaunch{Correlation{1}, 9, 4, bytes}))
        << name;
  }
}

TEST_F(NcclThread, WithoutTheNumberOfRanksAGatherHasNoSize) {
  EXPECT_THAT(call("ncclAllGather", {9, 100}, 1), testing::ElementsAre(NcclLaunch{Correlation{1}, 9}));
  EXPECT_FALSE((NcclPayload{9, {}, 4}).tellsSize("ncclCommSplit"));
}

TEST_F(NcclThread, TheOutermostEndOfAGroupLaunchesAllItsWork) {
  call("ncclGroupStart");
  call("ncclGroupStart");
  call("ncclSend", {9, 100, 4});
  call("ncclRecv", {9, 30, 4});
  EXPECT_THAT(call("ncclGroupEnd"), testing::IsEmpty());
  call("ncclSend", {9, 100, 4});
  EXPECT_THAT(call("ncclGroupEnd", {}, 1), testing::ElementsAre(NcclLaunch{Correlation{1}, 9, 4, 200}));
}

TEST_F(NcclThread, WhatCannotBeDividedAmongKernelsIsLeftOut) {
  EXPECT_THAT(call("ncclAllReduce", {9, 100, 4}, 2),
              testing::ElementsAre(NcclLaunch{Correlation{1}, 9, 4}, NcclLaunch{Correlation{2}, 9, 4}));
  call("ncclGroupStart");
  call("ncclAllReduce", {9, 100, 4});
  call("ncclAllReduce", {8, 100, 2});
  EXPECT_THAT(call("ncclGroupEnd", {}, 2), testing::IsEmpty());
}

}  // namespace
}  // namespace overlapse::test
