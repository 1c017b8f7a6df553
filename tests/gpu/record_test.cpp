#include "core/analysis/report.h"
#include "core/run/recording.h"
#include "tests/gpu/gpu_test.h"

namespace overlapse::test {
namespace {

using namespace std::chrono_literals;

Capture record(const std::string& script, Nanos delay = {}, std::optional<Nanos> duration = {}) {
  const auto run = [](const Command& command) { return runProcess(command, [](std::string_view) {}); };
  return recordProgram({{"sh", {"-c", script, helper("gpu-subject").string()}}, delay, duration},
                       Installation::current(), run)
      .capture.value();
}

std::uint64_t kernelsIn(const Capture& capture) {
  return reportOn(capture, judgedPart(capture)).devices.at(0).kernels;
}

TEST_F(OnGpu, ChildProcessesAreRecordedTogether) {
  const Capture capture = record(R"("$0" storm 50000 & "$0" storm 7; wait)");
  EXPECT_EQ(kernelsIn(capture), 50'007);
  EXPECT_TRUE(capture.complete);
  EXPECT_EQ(capture.runs.at(0).trace->dropped, 0);
}

TEST_F(OnGpu, PollingManyThreadsAndAnEarlyForkLoseNothing) {
  for (const auto& [mode, kernels] : {std::pair("poll", 1000), {"threads", 401}, {"fork", 20}}) {
    const Capture capture = record(std::string(R"(exec "$0" )") + mode);
    EXPECT_EQ(kernelsIn(capture), kernels) << mode;
    EXPECT_TRUE(capture.complete) << mode;
    EXPECT_EQ(capture.runs.at(0).trace->dropped, 0) << mode;
    for (const auto& [id, process] : capture.runs.at(0).trace->processes) {
      EXPECT_EQ(process.gpus.size(), 1) << mode;
    }
    EXPECT_TRUE(capture.platform.gpus.at(0).uuid) << mode;
  }
}

TEST_F(OnGpu, AKilledProgramLosesUnderASecond) {
  const Capture capture = record(R"(exec "$0" tick)");
  EXPECT_GT(kernelsIn(capture), 100);
  EXPECT_FALSE(capture.complete);
}

TEST_F(OnGpu, OnlyTheDurationAfterTheDelayIsRecorded) {
  EXPECT_THAT(kernelsIn(record(R"("$0" tick; "$0" tick)", 1s, 1s)),
              testing::AllOf(testing::Gt(0), testing::Le(101)));
}

}  // namespace
}  // namespace overlapse::test
