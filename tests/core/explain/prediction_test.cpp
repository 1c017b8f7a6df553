#include "core/explain/fixes/prediction.h"

#include "core/explain/fixes/advice.h"
#include "tests/core/explain/program.h"

namespace overlapse::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Loop : public Program {
public:
  /// Each step launches 1 ms of work that fills the GPU, reads a value, and then thinks.
  void readsAndThinks(std::int64_t thinking) {
    for (std::int64_t step = 0, now = 0; step < 10; ++step, now += 1020 + thinking) {
      launch(1, now + 8, now + 1008, 8000)
          .call("cudaMemcpyAsync")
          .copy(1, now + 1009, now + 1011, MemoryKind::Pinned, CopyDirection::DeviceToHost);
      call("cudaStreamSynchronize", 1010).think(thinking);
    }
  }
};

TEST_F(Loop, ASyncThatHoldsMostOfTheTimeCanCostNothing) {
  readsAndThinks(0);
  const Explanation explanation = explained();
  EXPECT_TRUE(explanation.healthy);
  EXPECT_GT(ratio(explanation.findings.at(0).held, explanation.part->window.length()), 0.85);
  EXPECT_THAT(explanation.verdict, HasSubstr("The GPU is busy for 98.2%"));
}

TEST_F(Loop, ASyncCostsTheHostWorkThatItKeepsFromOverlapping) {
  readsAndThinks(400);
  EXPECT_NEAR(gainOf(Remedy::ReadLater), 9 * 416, 30);
  EXPECT_THAT(explained().findings.at(0).fix, HasSubstr("do not drop it"));
  EXPECT_THAT(explained().findings.at(0).assumes, HasSubstr("does not need the result"));
  // Either fix closes the same gaps.
  EXPECT_NEAR(ratio(explained().gainOfAll, Nanos(kUs)), 9 * 416, 30);
}

TEST_F(Loop, AdviceIsInTheFrameworksTerms) {
  readsAndThinks(400);
  usePyTorch();
  EXPECT_THAT(explained().findings.at(0).fix, HasSubstr("item()"));
}

TEST_F(Loop, ThePreviewHasTheSameOperationsAtTheirPredictedTimes) {
  readsAndThinks(400);
  const Explanation explanation = explained();
  const Prediction prediction = predict(*explanation.part, platform(), {{Remedy::ReadLater}});
  EXPECT_EQ(prediction.gain, explanation.findings.at(0).gain);
  const SpanTimes& times = prediction.part->trace->operations;
  ASSERT_EQ(times.size(), 20);
  EXPECT_EQ(times.time(18).length(), Nanos(1000 * kUs));
  EXPECT_EQ(times.start[18] - times.end[17], Nanos(kUs));
  EXPECT_EQ(predict(*explanation.part, platform(), {}).part->trace->operations.end,
            explanation.part->trace->operations.end);
}

TEST_F(Program, TheCriticalPathLeavesOutWhatRanBeside) {
  launch(1, 8, 1000)
      .launch(2, 13, 500)
      .event(SyncKind::EventRecord, 1)
      .event(SyncKind::StreamWaitEvent, 2)
      .launch(2, 1001, 2000);
  std::vector<Item> path = criticalPathOf(*explained().part, platform());
  EXPECT_THAT(
      path, ElementsAre(Item{SpanKind::Operation, 0}, Item{SpanKind::Operation, 2}, Item{SpanKind::Call, 0}));
}

TEST_F(Program, CallsThatOnlyHelpTogetherMakeOneFinding) {
  for (std::int64_t i = 0; i < 4; ++i) {
    launch(1 + static_cast<std::uint32_t>(i % 2), (i * 1010) + 8, (i * 1010) + 1000)
        .call("cudaDeviceSynchronize", 1000)
        .call("cudaFree");
  }
  const Explanation explanation = explained();
  ASSERT_EQ(explanation.findings.size(), 1);
  EXPECT_NEAR(gainOf(Remedy::SyncLater), 2020, 30);
  EXPECT_THAT(explanation.findings[0].fix, HasSubstr("reuse the buffers"));
}

TEST_F(Program, OverlapCreatesNoCapacity) {
  for (std::int64_t i = 0; i < 4; ++i) {
    launch(1 + static_cast<std::uint32_t>(i % 2), (i * 1005) + 8, (i * 1005) + 1003, 60)
        .call("cudaDeviceSynchronize", 1000);
  }
  // Each takes three quarters of the GPU.
  EXPECT_NEAR(gainOf(Remedy::SyncLater), 1005, 30);
}

TEST_F(Program, AThreadThatTakesOverGainsWithTheOneThatItWaitedFor) {
  launch(1, 8, 1000).call("cudaStreamSynchronize", 1000).onThread(2, 1030).launch(2, 1038, 2030);
  EXPECT_NEAR(gainOf(Remedy::SyncLater), 1000, 10);
}

TEST_F(Program, AnotherThreadsAllocationHoldsALaunch) {
  launch(1, 8, 20)
      .think(100)
      .call("cudaLaunchKernel", 5000)
      .kernel(1, 5108, 5120)
      .onThread(2, 90)
      .call("cudaHostRegister", 5010);
  const Finding lock = explained().findings.at(0);
  EXPECT_EQ(lock.cause(), Cause::DriverLock);
  EXPECT_THAT(lock.summary,
              HasSubstr("cudaLaunchKernel took 5.00 ms while another thread was in cudaHostRegister"));
}

TEST_F(Program, AFrameworksKernelsAndALibrarysAreNotSpread) {
  call("cudaLaunchKernel")
      .kernel(1, 8, 1000, 2, 0, "cudnn::convolve")
      .call("cudaLaunchKernel")
      .kernel(1, 1001, 2000, 2, 0, "ncclDevKernel_AllReduce");
  const auto onlyCommunication =
      testing::Each(testing::Property(&Finding::cause, Cause::ExposedCommunication));
  EXPECT_THAT(explained().findings, onlyCommunication);
  launch(1, 2001, 3000).launch(1, 3001, 4000);
  EXPECT_NEAR(gainOf(Remedy::SpreadKernels), 1000, 10);
  // That a framework is somewhere in the program says nothing of these kernels.
  usePyTorch();
  EXPECT_NEAR(gainOf(Remedy::SpreadKernels), 1000, 10);
  for (HostSpan& call : records().calls.info) {
    call.stack =
        records().stacks.push(StackId::None, Frame{.kind = FrameKind::Operator, .function = "aten::add"});
  }
  EXPECT_THAT(explained().findings, onlyCommunication);
}

TEST(Launchers, AreToldByWholeIdentifiers) {
  for (const char* name :
       {"occupy_sms", "maxwell_update(float*)", "flat::add", "sensor_fusion", "smooth_gemm", "scub::scan"}) {
    EXPECT_EQ(launcherOf(name), Launcher::Program) << name;
  }
  for (const char* name : {"maxwell_sgemm_128x64_nn", "sm90_xmma_gemm_f32",
                           "void cub::DeviceScanKernel<int>(int)", "ncclDevKernel_AllReduce"}) {
    EXPECT_EQ(launcherOf(name), Launcher::Library) << name;
  }
  for (const char* name : {"cupy_add__float32", "void at::native::reduce_kernel<4>(int)",
                           "loop_add_fusion_12", "triton_poi_fused_0"}) {
    EXPECT_EQ(launcherOf(name), Launcher::Framework) << name;
  }
}

TEST_F(Program, PinningSpeedsUpTheLastCopyToo) {
  for (std::int64_t i = 0; i < 3; ++i) {
    launch(1, (i * 2010) + 8, (i * 2010) + 1000, 8000)
        .call("cudaMemcpyAsync", 2005)
        .copy(1, (i * 2010) + 1001, (i * 2010) + 2005, MemoryKind::Pageable, CopyDirection::DeviceToHost);
    Shape shape = records().shapeOf(records().operations.size() - 1);
    shape.destination = MemoryKind::Pageable;
    shape.bytes = 2'400'000;
    records().operations.info.back().shape = records().shapes.add(shape);
  }
  const Prediction prediction = predict(*explained().part, platform(), {{Remedy::PinMemory}});
  // 100 µs at this GPU's 24 GB/s, and the latency of a copy.
  for (const Row copy : {1U, 3U, 5U}) {
    EXPECT_NEAR(ratio(prediction.part->trace->operations.time(copy).length(), Nanos(kUs)), 103, 2) << copy;
  }
}

TEST(Advice, SaysWhatHasToHoldForResultsToStayTheSame) {
  const std::vector<std::tuple<Framework, Remedy, std::string, std::string>> cases{
      {Framework::PyTorch, Remedy::LoadDataAhead, "IterableDataset", "persistent_workers"},
      {Framework::PyTorch, Remedy::MoveHostWork, "IterableDataset", "num_workers"},
      {Framework::PyTorch, Remedy::PinMemory, "Do not change a pinned tensor", ".pin_memory()"},
      {Framework::PyTorch, Remedy::SyncLater, "do not change them until the copy has ended", ".pin_memory()"},
      {Framework::PyTorch, Remedy::SyncLater, "record_stream()", ".pin_memory()"},
      {Framework::PyTorch, Remedy::RaisePriority, "record_stream()", ".pin_memory()"},
      {Framework::PyTorch, Remedy::ReadLater, "loss.detach().double()", "loss.detach() "},
      {Framework::PyTorch, Remedy::BatchCopies, "torch.stack", ".pin_memory()"},
      {Framework::PyTorch, Remedy::FewerLaunches, "clone", "larger batch"},
      {Framework::Cuda, Remedy::RaisePriority, "Keep the stream's flags", "NonBlocking"},
      {Framework::Cuda, Remedy::MoreHardwareQueues, "Megatron", "setenv"},
      {Framework::Cuda, Remedy::FreeTheGil, "spawn", "ProcessPoolExecutor()"},
      {Framework::CuPy, Remedy::PinMemory, "dtype=device.dtype", "empty_pinned(shape)"}};
  for (const auto& [framework, remedy, needed, unsafe] : cases) {
    Finding finding{.example = {.remedy = remedy}};
    explain::addAdvice(finding, Records(), Platform(), framework);
    EXPECT_THAT(finding.fix + finding.code, testing::AllOf(HasSubstr(needed), Not(HasSubstr(unsafe))));
  }
}

TEST_F(Program, AWaitForAnUploadIsNotToBeDropped) {
  call("cudaMemcpyAsync")
      .copy(1, 8, 1000)
      .event(SyncKind::EventRecord, 1)
      .event(SyncKind::StreamWaitEvent, 2)
      .launch(2, 1001, 2000);
  const Finding wait = explained().findings.at(0);
  EXPECT_EQ(wait.gain, std::nullopt);
  EXPECT_THAT(wait.fix, testing::StartsWith("Keep the wait"));
}

TEST_F(Program, FewerRegistersAloneAreNotAdvisedWhereSharedMemoryLimitsToo) {
  launch(1, 5, 1000, 10).launch(2, 1002, 2000, 10);
  for (Operation& operation : records().operations.info) {
    Shape shape = records().shapes[operation.shape];
    shape.registers = 200;
    shape.dynamicShared = 60 * 1024;
    operation.shape = records().shapes.add(shape);
  }
  EXPECT_THAT(explained().findings.at(0).summary, HasSubstr("with fewer registers and less shared memory"));
}

TEST_F(Program, WorkFromBeforeTheTraceIsNoUnexplainedWait) {
  launch(1, 8000, 9000, 8000).launch(1, 9001, 10'000, 8000);
  EXPECT_THAT(explained().findings, IsEmpty());
  EXPECT_TRUE(explained().healthy);
}

TEST_F(Program, NothingIsStartUpInTheMiddleOfARun) {
  launch(1, 8, 100).think(100).call("cuModuleLoadData", 20'000).launch(1, 20'113, 20'200);
  EXPECT_EQ(explained().findings.at(0).cause(), Cause::LazyLoading);
}

TEST_F(Program, AVeryLongFirstLaunchIsLoading) {
  launch(1, 8, 20).think(20).call("cudaLaunchKernel", 9000).kernel(1, 9028, 9100, 2, 0, "other");
  EXPECT_THAT(found(), ElementsAre(testing::Key(Cause::LazyLoading)));
}

TEST_F(Program, IdleTimeWithinAGraphIsUnknownAndNotHealthy) {
  call("cudaGraphLaunch").kernel(1, 8, 20).kernel(1, 5000, 5010);
  records().operations.info.back().correlation = records().operations.info.front().correlation;
  // All but the latency that any start can have.
  EXPECT_EQ(explained().unknownIdle, Nanos(4955 * kUs));
  EXPECT_FALSE(explained().healthy);
}

TEST_F(Program, ProcessesThatShareAGpuTakeTurnsUnlessThroughMps) {
  launch(1, 8, 20'000);
  builder().inProcess(200);
  launch(1, 13, 20'000);
  EXPECT_NEAR(gainOf(Remedy::ShareContext), 10'000, 20);
  platform().variables["CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"] = "50";
  EXPECT_THAT(found(), Not(testing::Contains(testing::Key(Cause::TimeSlicing))));
  platform().gpus.at(0).mps = false;
  EXPECT_THAT(found(), testing::Contains(testing::Key(Cause::TimeSlicing)));
  platform().variables.clear();
  platform().gpus.at(0).mps = true;
  EXPECT_THAT(found(), Not(testing::Contains(testing::Key(Cause::TimeSlicing))));
}

}  // namespace
}  // namespace overlapse::test
