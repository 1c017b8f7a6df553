#include "core/explain/explanation.h"

#include <gmock/gmock.h>

#include "core/explain/occupancy.h"
#include "tests/support/properties.h"

namespace overlapse::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

/// Writes down a program's calls one after the other. All times are in microseconds.
class Program : public testing::Test {
public:
  static constexpr std::int64_t kUs = 1000;

  Program& call(std::string_view name, std::int64_t length = 5) {
    builder_.call(name, now_ * kUs, (now_ + length) * kUs);
    now_ += length;
    return *this;
  }

  /// Gives the last call a kernel of that many blocks of 256 threads.
  Program& kernel(std::uint32_t stream, std::int64_t start, std::int64_t end, std::uint32_t blocks = 2,
                  std::uint32_t shared = 0, std::string_view name = "k") {
    Records& records = builder_.kernel(stream, start * kUs, end * kUs).records();
    records.operations.info.back().shape =
        records.shapes.add({OperationKind::Kernel, records.names.intern(name), Dim3{blocks, 1, 1},
                            Dim3{256, 1, 1}, 32, 0, shared});
    return *this;
  }

  Program& launch(std::uint32_t stream, std::int64_t start, std::int64_t end, std::uint32_t blocks = 2,
                  std::uint32_t shared = 0) {
    return call("cudaLaunchKernel").kernel(stream, start, end, blocks, shared);
  }

  Program& copy(std::uint32_t stream, std::int64_t start, std::int64_t end,
                MemoryKind host = MemoryKind::Pinned, CopyDirection direction = CopyDirection::HostToDevice) {
    Records& records = builder_.copy(stream, start * kUs, end * kUs, host).records();
    Shape shape = records.shapeOf(records.operations.size() - 1);
    shape.direction = direction;
    records.operations.info.back().shape = records.shapes.add(shape);
    return *this;
  }

  Program& memset(std::uint32_t stream, std::int64_t start, std::int64_t end) {
    builder_.memset(stream, start * kUs, end * kUs);
    return *this;
  }

  Program& poll(int times) {
    for (int i = 0; i < times; ++i) call("cudaEventQuery", 1).think(9);
    return *this;
  }

  Program& think(std::int64_t length) {
    now_ += length;
    return *this;
  }

  Program& event(SyncKind kind, std::uint32_t stream) {
    call(kind == SyncKind::EventRecord ? "cudaEventRecord" : "cudaStreamWaitEvent", 1);
    builder_.sync(kind, stream, 1);
    return *this;
  }

  void setStreams(StreamKind first, StreamKind second) {
    builder_.records().streams[StreamId{0}].kind = first;
    builder_.records().streams[StreamId{1}].kind = second;
  }

  [[nodiscard]] Explanation explained() const {
    return explainPart(std::make_shared<const Part>(wholePart(builder_.build(), "")), platform_);
  }

  /// Those that hold work back for a twentieth of the time, with their microseconds.
  [[nodiscard]] std::vector<std::pair<Cause, std::int64_t>> found() const {
    std::vector<std::pair<Cause, std::int64_t>> causes;
    const Explanation explanation = explained();
    for (const Finding& finding : explanation.findings) {
      if (finding.held * 20 > explanation.part->window.length()) {
        causes.emplace_back(finding.cause(), finding.held.count() / kUs);
      }
    }
    return causes;
  }

  Platform& platform() { return platform_; }
  Records& records() { return builder_.records(); }

private:
  TraceBuilder builder_;
  std::int64_t now_ = 0;
  /// It holds 80 blocks of 256 threads.
  Platform platform_{.os = Os::Linux, .gpus = {{0, "Small", "8.0", 10, {}, 2, 2048, 32, 65'536, 100 * 1024}}};
};

TEST_F(Program, WaitingForOnesOwnStreamAndALastSyncAreHealthy) {
  launch(1, 5, 1000)
      .launch(2, 10, 1005)
      .launch(1, 1001, 2000)
      .launch(2, 1006, 2005)
      .call("cudaDeviceSynchronize", 2000)
      .call("cudaFree", 300);
  EXPECT_THAT(explained().findings, IsEmpty());
  EXPECT_THAT(whyItWaited(explained(), platform(), 1), ElementsAre(HasSubstr("own stream")));
}

TEST_F(Program, AFullGpuIsNamedWithItsLimit) {
  launch(1, 5, 1000, 8000).launch(2, 990, 2000, 8000);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::GpuFull, 980)));
  EXPECT_THAT(
      explained().findings.at(0).summary,
      testing::AllOf(HasSubstr("10 SMs 100 times over"), HasSubstr("threads"), HasSubstr("gain little")));
}

TEST_F(Program, AGreenContextIsFullWithItsOwnSms) {
  launch(1, 5, 1000, 16).launch(2, 1001, 2000, 16);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::Unexplained, testing::_)));
  for (const StreamId stream : {StreamId{0}, StreamId{1}}) records().streams[stream].sms = 2;
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::GpuFull, testing::_)));
}

TEST(Occupancy, ComputeCapability10Point3Holds32BlocksAnSm) {
  const Gpu gpu{.computeCapability = "10.3", .smCount = 160};
  const Shape tiny{.grid = Dim3{1, 1, 1}, .block = Dim3{32, 1, 1}, .registers = 16};
  EXPECT_EQ(occupancyOf(tiny, SmLimits(&gpu))->blocksPerSm, 32);
}

TEST_F(Program, SharedMemoryCanFillAGpuWhoseThreadsAreIdle) {
  launch(1, 5, 1000, 10, 60 * 1024).launch(2, 1002, 2000, 10, 60 * 1024);
  EXPECT_EQ(explained().findings.at(0).example.limit, Resource::SharedMemory);
  EXPECT_THAT(explained().findings.at(0).summary, HasSubstr("could overlap"));
}

TEST_F(Program, AWaitBehindAKernelThatLeavesRoomIsNotGuessedAt) {
  launch(1, 5, 1000).launch(2, 1002, 2000);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::Unexplained, 992)));
}

TEST_F(Program, AFirstLaunchWaitsForAllBeforeItUnlessLoadingIsEager) {
  launch(1, 5, 1000)
      .call("cuLibraryGetKernel", 1)
      .call("cudaLaunchKernel")
      .kernel(2, 1002, 2000, 2, 0, "other");
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::LazyLoading, 991)));
  platform().variables["CUDA_MODULE_LOADING"] = "EAGER";
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::Unexplained, 991)));
}

TEST_F(Program, TheDefaultStreamOrdersOnlyBlockingStreams) {
  launch(1, 5, 1000).launch(2, 1002, 2000);
  setStreams(StreamKind::Default, StreamKind::Blocking);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::DefaultStream, 990)));
  setStreams(StreamKind::Default, StreamKind::NonBlocking);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::Unexplained, 992)));
}

TEST_F(Program, AnEventHoldsAStreamOnlyUntilItHasHappened) {
  launch(1, 5, 1000)
      .event(SyncKind::EventRecord, 1)
      .launch(1, 1001, 2000)
      .event(SyncKind::StreamWaitEvent, 2)
      .launch(2, 1003, 2000)
      .event(SyncKind::StreamWaitEvent, 2)
      .launch(2, 2001, 2100);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::EventWait, 983)));
  EXPECT_EQ(explained().findings.at(0).example.blocker.row, 0);
  records().syncs.clear();
  EXPECT_EQ(explained().findings.at(0).cause(), Cause::EventWait);
  EXPECT_EQ(explained().findings.at(0).example.confidence, Confidence::Inferred);
}

TEST_F(Program, AliasingIsObservedInOneQueueAndRuledOutInTwo) {
  launch(1, 5, 1000).launch(1, 1001, 2000).launch(2, 1003, 2000);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::QueueAliasing, 988)));
  for (Operation& operation : records().operations.info) operation.queue = QueueId{3};
  EXPECT_THAT(explained().findings.at(0).summary, HasSubstr("hardware queue 3"));
  records().operations.info.back().queue = QueueId{4};
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::Unexplained, 988)));
}

TEST_F(Program, CopiesOneWayTakeTurnsAndOppositeOnesNeedNot) {
  call("cudaMemcpyAsync")
      .copy(1, 5, 1000)
      .call("cudaMemcpyAsync")
      .copy(2, 10, 1000, MemoryKind::Pinned, CopyDirection::DeviceToHost);
  EXPECT_THAT(found(), IsEmpty());
  call("cudaMemcpyAsync").copy(3, 1002, 2000);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::CopyEngine, 987)));
}

TEST_F(Program, ABlockingCallGetsItsWholeDurationWhereWorkFollows) {
  call("cudaMemcpyAsync", 1000)
      .copy(1, 10, 995, MemoryKind::Pageable)
      .call("cudaMemcpy", 900)
      .copy(1, 1005, 1895)
      .launch(1, 1905, 2700)
      .call("cudaStreamSynchronize", 800);
  launch(2, 2710, 3400)
      .call("cudaFree", 700)
      .call("cudaMalloc", 600)
      .launch(1, 4015, 4100)
      .call("cudaMemcpy", 500)
      .copy(1, 4101, 4510);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::PageableCopy, 1000), Pair(Cause::BlockingCopy, 900),
                                   Pair(Cause::HostSync, 800), Pair(Cause::ImplicitSync, 700),
                                   Pair(Cause::SlowAllocation, 600)));
}

TEST_F(Program, AMemsetBlocksOnlyOnHostMemory) {
  call("cudaMemset", 1000).memset(1, 10, 995).launch(2, 1010, 2000);
  EXPECT_THAT(found(), testing::Not(testing::Contains(Pair(Cause::BlockingCopy, testing::_))));
  Shape shape = records().shapeOf(0);
  shape.destination = MemoryKind::Pinned;
  records().operations.info[0].shape = records().shapes.add(shape);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::BlockingCopy, 1000)));
}

TEST_F(Program, ALoopOfQueriesUntilTheWorkEndsIsASync) {
  launch(1, 5, 990).poll(100).launch(2, 1010, 2000);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::HostSync, 991)));
  EXPECT_THAT(explained().findings.at(0).summary, HasSubstr("A loop of cudaEventQuery blocked the host"));
}

TEST_F(Program, QueriesThatWaitForNothingAreTheHostsOwnTime) {
  launch(1, 5, 3000).poll(100).launch(2, 1010, 3000);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::HostBound, 1005)));
}

TEST_F(Program, ASlowAllocationHasItsSizeAndTheMemoryInUse) {
  launch(1, 5, 10).think(5).call("cudaMalloc", 600).launch(1, 615, 700);
  records().memoryChanges = {{TraceBuilder::kEpoch, 100, 0, Correlation{99}, MemoryKind::Device, 1 << 30},
                             {TraceBuilder::kEpoch + Nanos(500 * kUs), 100, 0,
                              records().calls.info[1].correlation, MemoryKind::Device, 1 << 20}};
  EXPECT_THAT(explained().findings.at(0).summary, HasSubstr("for 1 MiB, with 1 GiB of device memory in use"));
}

TEST_F(Program, BlockingLaunchesShowWithoutTheirVariableUntilOneDoesNotBlock) {
  for (std::int64_t i = 0; i < 3; ++i) {
    call("cudaLaunchKernel", 1000).kernel(1, (i * 1000) + 5, (i * 1000) + 995);
  }
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::LaunchBlocking, 2000)));
  launch(1, 3005, 3100);
  EXPECT_THAT(found(), testing::Not(testing::Contains(testing::Key(Cause::LaunchBlocking))));
}

TEST_F(Program, WorkOnTheHostCountsEvenWhileAnotherStreamIsBusy) {
  launch(1, 5, 1000).think(900).launch(2, 910, 1900);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::HostBound, 905)));
}

TEST_F(Program, AStreamThatIsSeldomUsedIsNotLate) {
  for (std::int64_t i = 0; i < 20; ++i) launch(1, 5 + (i * 100), 104 + (i * 100), 8000).think(45);
  call("cudaMemcpyAsync").copy(2, 1005, 1100);
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Program, OneStreamIsAFindingOnlyForKernelsThatLeaveRoom) {
  launch(1, 5, 1000, 8000).launch(1, 1001, 2000);
  EXPECT_THAT(found(), IsEmpty());
  launch(1, 2001, 3000);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::SingleStream, 999)));
  EXPECT_THAT(explained().findings.at(0).fix, testing::StartsWith("If these are independent"));
}

TEST_F(Program, TheNodesOfAGraphAreNotJudged) {
  call("cudaGraphLaunch").kernel(1, 5, 1000);
  for (const std::int64_t start : {1001, 2001}) {
    kernel(2, start, start + 999);
    records().operations.info.back().correlation = records().operations.info.front().correlation;
  }
  launch(1, 3002, 4000, 8000);
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Program, OnlyWindowsBatchesAndOnlyUntilALaterCall) {
  launch(1, 3050, 4000).think(3000).call("cudaStreamQuery");
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::Unexplained, 3045)));
  platform().os = Os::Windows;
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::DriverBatching, 3045)));
  platform().driverModel = "TCC";
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::Unexplained, 3045)));
}

TEST_F(Program, OnlyTheFirstLongCallMakesTheContext) {
  call("cudaMalloc", 100'000).call("cudaHostAlloc", 50'000).launch(1, 150'005, 151'000);
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::StartUp, 100'000), Pair(Cause::SlowAllocation, 50'000)));
}

TEST_F(Program, AFileWithoutCallsSaysWhatItCannotTell) {
  copy(1, 0, 1000).copy(2, 1002, 2000).kernel(3, 5000, 6000);
  const Explanation explanation = explained();
  EXPECT_THAT(found(), ElementsAre(Pair(Cause::CopyEngine, 1002)));
  EXPECT_EQ(explanation.findings.at(0).example.confidence, Confidence::Inferred);
  EXPECT_THAT(explanation.limits, ElementsAre(HasSubstr("no calls")));
}

TEST(Explanation, HeldTimeIsTheUnionOfTheWaitsAndNoneOutlastsItsOperationsStart) {
  checkProperty([] {
    constexpr std::int64_t kTick = 10'000;
    constexpr auto kCalls = spellings("cudaLaunchKernel", "cudaMemcpy", "cudaFree", "cudaDeviceSynchronize",
                                      "cudaStreamWaitEvent", "cudaGraphLaunch");
    TraceBuilder builder;
    for (std::int64_t now = 0, i = anyOf(1, 25); i > 0; --i) {
      const std::int64_t called = std::exchange(now, now + anyOf(1, 8));
      builder.call(kCalls.at(static_cast<std::size_t>(anyOf(0, 5))), called * kTick, now * kTick);
      const std::int64_t start = (called + anyOf(0, 30)) * kTick;
      const auto stream = static_cast<std::uint32_t>(anyOf(1, 3));
      anyOf(0, 1) == 0 ? builder.kernel(stream, start, start + (anyOf(0, 20) * kTick))
                       : builder.copy(stream, start, start + (anyOf(0, 20) * kTick));
    }
    const Explanation explanation = explainPart(std::make_shared<const Part>(wholePart(builder.build(), "")),
                                                {.os = anyOf(0, 1) == 0 ? Os::Linux : Os::Windows});
    std::map<Cause, std::set<std::int64_t>> ticks;
    for (const auto& [track, waits] : explanation.waits) {
      for (const Wait& wait : waits) {
        RC_ASSERT(wait.time.end <= explanation.part->trace->operations.start[wait.operation]);
        for (Nanos at = wait.time.start; at < wait.time.end; at += Nanos(kTick)) {
          ticks[wait.cause].insert(at.count());
        }
      }
    }
    for (const Finding& finding : explanation.findings) {
      RC_ASSERT(finding.held == Nanos(kTick) * std::ssize(ticks[finding.cause()]));
    }
  });
}

}  // namespace
}  // namespace overlapse::test
