#include "tests/core/explain/program.h"

namespace overlapse::test {
namespace {

/// Ten steps with 1 ms of work that fills the GPU. The process is stopped for 20 ms in each.
class Throttled : public Program {
protected:
  /// That much after now.
  void stopAfter(std::int64_t delay, ThreadState state = ThreadState::Throttled) {
    records().coreWaits.add(kAt((now() + delay) * kUs, (now() + delay + 20'000) * kUs), {.state = state});
  }

  void repeatSteps(const std::function<void()>& rest) {
    records().processes[100] = {.cores = 4, .cpuQuota = 1500};
    for (int step = 0; step <= 10; ++step) {
      launch(1, now() + 8, now() + 1008, 8000);
      if (step < 10) rest();
    }
  }

  void expectFirst(Remedy remedy, const char* words) const {
    const Explanation explanation = explained();
    const Finding& first = explanation.findings.at(0);
    EXPECT_EQ(spell(first.remedy()), spell(remedy));
    EXPECT_EQ(first.stack, StackId::None);
    EXPECT_THAT(first.summary, testing::HasSubstr(words));
    EXPECT_NEAR(gainOf(remedy), 200'000, 5'000);
    EXPECT_LT(explanation.unknownIdle, std::chrono::milliseconds(5));
  }
};

TEST_F(Throttled, BetweenCallsIsNotPutDownToTheLineThatRan) {
  const StackId line =
      records().stacks.push(StackId::None, Frame{FrameKind::Python, Owner::User, "main", "train.py", 5});
  repeatSteps([&] {
    records().samples.add(kAt(now() * kUs, (now() + 23'000) * kUs), {.stack = line});
    stopAfter(2000);
    think(23'000);
  });
  expectFirst(Remedy::RaiseCpuQuota, "CPU quota of 1.5 cores");
  EXPECT_LT(gainOf(Remedy::MoveHostWork), 31'000);
}

TEST_F(Throttled, InASyncIsNotPutDownToTheSync) {
  repeatSteps([&] {
    think(10);
    stopAfter(1000, ThreadState::WaitingForCore);
    call("cudaStreamSynchronize", 21'010);
  });
  expectFirst(Remedy::FreeACore, "waited for a free core (it may use 4)");
}

TEST_F(Throttled, InALaunchIsNotLaunchOverhead) {
  repeatSteps([&] {
    call("cudaStreamSynchronize", 1010);
    stopAfter(2);
    call("cudaLaunchKernel", 20'005).kernel(1, now() + 3, now() + 13, 8000);
  });
  expectFirst(Remedy::RaiseCpuQuota, "CPU quota");
}

}  // namespace
}  // namespace overlapse::test
