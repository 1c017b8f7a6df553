#include "kernels/tracer/graph_launches.h"

#include <bit>
#include <future>

#include <gmock/gmock.h>

namespace overlapse::tracer {
namespace {

using namespace std::chrono_literals;

/// A graph's handle is the number of its kernels.
class LaunchingGraphs : public testing::Test {
protected:
  static constexpr std::uintptr_t kLarge = 1000;
  static constexpr std::uintptr_t kSmall = 10;

  /// Returns whether the switch was on meanwhile.
  template <typename Arguments>
  bool call(CUpti_CallbackId function, Arguments arguments, Nanos byNodes = {}, Nanos whole = {}) {
    CUresult result = CUDA_SUCCESS;
    const CUpti_CallbackData data{
        .functionParams = &arguments, .functionReturnValue = &result, .correlationId = ++correlation};
    launches.callBegins(function, data, recording);
    const bool was = switchIsOn;
    now += was ? whole : byNodes;
    launches.callEnds(function, data);
    return was;
  }

  bool instantiate(std::uintptr_t kernels, std::uint64_t flags = 0) {
    auto* made = std::bit_cast<CUgraphExec>(kernels);
    return call(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
                cuGraphInstantiateWithFlags_params{&made, std::bit_cast<CUgraph>(kernels), flags});
  }

  /// One letter for each launch, a millisecond apart: W if it is traced whole, and else N.
  std::string launch(std::uintptr_t kernels, int times = 1) {
    std::string ways;
    for (int i = 0; i < times; ++i) {
      const bool whole =
          call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
               cuGraphLaunch_params{std::bit_cast<CUgraphExec>(kernels), nullptr}, 900us, 200us);
      now += whole ? 800us : 100us;
      if (!whole && recording) held.insert(held.end(), kernels, kernelEndingAt(now));
      ways += whole ? 'W' : 'N';
    }
    return ways;
  }

  [[nodiscard]] CUpti_ActivityKernel9 kernelEndingAt(Nanos end) const {
    return {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
            .start = 1,
            .end = static_cast<std::uint64_t>(end.count()),
            .correlationId = correlation};
  }

  void deliver() {
    ++flushes;
    if (gpuIsBehind) return;
    for (CUpti_ActivityKernel9& kernel : held) launches.arrived(reinterpret_cast<CUpti_Activity&>(kernel));
    held.clear();
  }

  Nanos now = 1s;
  std::uint32_t correlation = 0;
  bool recording = true;
  bool gpuIsBehind = false;
  std::atomic<bool> switchIsOn = false;
  int flushes = 0;
  std::vector<CUpti_ActivityKernel9> held;
  GraphLaunches launches{
      {[](CUgraph graph) { return static_cast<std::uint32_t>(std::bit_cast<std::uintptr_t>(graph)); },
       [this](bool on) {
         switchIsOn = on;
         return true;
       },
       [this] { deliver(); }, [this] { return now; }}};
};

TEST_F(LaunchingGraphs, ALargeGraphIsTracedByNodesFirstAndThenNowAndThen) {
  EXPECT_TRUE(instantiate(kLarge));
  const std::string round = "N" + std::string(39, 'W');
  EXPECT_EQ(launch(kLarge, 120), round + round + round);
  EXPECT_EQ(flushes, 3);
  EXPECT_FALSE(switchIsOn);
  EXPECT_EQ(launches.costOfNode(), 700ns);
}

TEST_F(LaunchingGraphs, TwoGraphsOfAStepTakeTurns) {
  constexpr std::array<std::uintptr_t, 2> kGraphs{300, 900};
  std::array<std::string, 2> ways;
  for (const std::uintptr_t graph : kGraphs) instantiate(graph);
  for (std::size_t i = 0; i < 500; ++i) ways.at(i % 2) += launch(kGraphs.at(i % 2));
  for (const std::string& own : ways) {
    EXPECT_THAT(std::ranges::count(own, 'N'), testing::AllOf(testing::Ge(9), testing::Le(12)));
  }
}

TEST_F(LaunchingGraphs, OneThatIsSeldomLaunchedIsAlwaysTracedByNodes) {
  instantiate(kLarge);
  for (int i = 0; i < 5; ++i, now += 40ms) EXPECT_EQ(launch(kLarge), "N");
  EXPECT_EQ(flushes, 0);
}

TEST_F(LaunchingGraphs, OneForTheDeviceIsInstantiatedAndUploadedToBeTracedWhole) {
  const auto upload = [&](std::uintptr_t graph) {
    return call(CUPTI_DRIVER_TRACE_CBID_cuGraphUpload,
                cuGraphUpload_params{std::bit_cast<CUgraphExec>(graph), nullptr});
  };
  EXPECT_TRUE(instantiate(kSmall, CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH));
  EXPECT_TRUE(upload(kSmall));
  EXPECT_FALSE(switchIsOn);
  instantiate(kLarge);
  EXPECT_FALSE(upload(kLarge));
}

TEST_F(LaunchingGraphs, NoneIsTracedWholeThatWasNotInstantiatedForIt) {
  EXPECT_FALSE(instantiate(kSmall));
  instantiate(kLarge, CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);
  const std::uintptr_t unseen = kLarge + 1;
  const std::uintptr_t reused = kLarge + 2;
  instantiate(reused);
  call(CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy,
       cuGraphExecDestroy_params{std::bit_cast<CUgraphExec>(reused)});
  for (const std::uintptr_t graph : {kSmall, kLarge, unseen, reused}) {
    EXPECT_EQ(launch(graph, 4), "NNNN") << graph;
  }
  EXPECT_EQ(flushes, 0);
}

TEST_F(LaunchingGraphs, NoWholeLaunchComesBeforeTheNodesHaveArrived) {
  instantiate(kLarge);
  gpuIsBehind = true;
  EXPECT_EQ(launch(kLarge, 32), std::string(32, 'N'));
  EXPECT_EQ(flushes, 5);
  gpuIsBehind = false;
  EXPECT_EQ(launch(kLarge, 2), "WW");
}

TEST_F(LaunchingGraphs, TimesThatAnUnrecordedLaunchCanHaveOverwrittenAreCleared) {
  instantiate(kSmall);
  launch(kSmall);
  CUpti_ActivityKernel9 inTime = kernelEndingAt(now);
  CUpti_ActivityKernel9 late = kernelEndingAt(now + 5ms);
  recording = false;
  launch(kSmall, 2);
  EXPECT_EQ(flushes, 1);
  for (auto* kernel : {&inTime, &late}) launches.arrived(reinterpret_cast<CUpti_Activity&>(*kernel));
  EXPECT_NE(inTime.end, 0);
  EXPECT_EQ(late.end, 0);
}

TEST_F(LaunchingGraphs, AnotherThreadsSmallGraphWaitsUntilTheSwitchIsOff) {
  instantiate(kLarge);
  launch(kLarge);
  cuGraphLaunch_params large{std::bit_cast<CUgraphExec>(kLarge), nullptr};
  const CUpti_CallbackData open{.functionParams = &large, .correlationId = ++correlation};
  launches.callBegins(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, open, true);
  ASSERT_TRUE(switchIsOn);
  auto sawItOn = std::async(std::launch::async, [&] {
    cuGraphLaunch_params small{std::bit_cast<CUgraphExec>(kSmall), nullptr};
    launches.callBegins(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                        {.functionParams = &small, .correlationId = 99}, true);
    return switchIsOn.load();
  });
  EXPECT_EQ(sawItOn.wait_for(20ms), std::future_status::timeout);
  launches.callEnds(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, open);
  EXPECT_FALSE(sawItOn.get());
}

}  // namespace
}  // namespace overlapse::tracer
