#include "core/statistics/report.h"
#include "tests/kernels/recording_with_double.h"

namespace overlapse::test {
namespace {

using testing::HasSubstr;

/// Records a program with the real tracer over the stand-in for CUPTI. The parameter ends the names of all
/// three.
class TracerSession : public testing::TestWithParam<std::string> {
protected:
  static Capture record(const std::string& mode, std::map<std::string, std::string> variables = {}) {
    return recordWithDouble({{helper("traced-program" + GetParam()), {mode}, std::move(variables)}},
                            GetParam())
        .capture.value();
  }

  static std::vector<DeviceStats> devicesOf(const Capture& capture) {
    return reportOn(capture, judgedPart(capture)).devices;
  }

  static void expectWhole(const Capture& capture, std::uint64_t kernels) {
    EXPECT_TRUE(capture.complete);
    EXPECT_THAT(capture.notes, testing::IsEmpty());
    EXPECT_EQ(capture.runs.at(0).trace->dropped, 0);
    EXPECT_EQ(totalOf(devicesOf(capture)).kernels, kernels);
  }
};

TEST_P(TracerSession, AThreadThatPollsThroughTheExitLeavesItComplete) {
  expectWhole(record("poll"), 20'000);
}

TEST_P(TracerSession, ACallIsKeptOnceWithItsResult) {
  const auto trace = record("calls").runs.at(0).trace;
  ASSERT_EQ(trace->calls.size(), 2);
  EXPECT_EQ(trace->names[trace->calls.info[trace->issuingCall.at(0)].name], "cudaLaunchKernel");
  EXPECT_EQ(trace->calls.info[1].result, 600);
}

TEST_P(TracerSession, SyncsNameTheirStreamAndACapturedRecordIsNone) {
  const auto trace = record("capture").runs.at(0).trace;
  const auto inItsStream = [&](SyncKind kind) {
    return testing::AllOf(testing::Field(&Sync::kind, kind),
                          testing::Field(&Sync::stream, trace->operations.info.at(0).stream));
  };
  EXPECT_THAT(trace->syncs,
              testing::ElementsAre(inItsStream(SyncKind::EventRecord),
                                   testing::Field(&Sync::kind, SyncKind::Captured),
                                   inItsStream(SyncKind::EventRecord), inItsStream(SyncKind::StreamSync)));
}

TEST_P(TracerSession, MoreThreadsThanLargeBuffersLoseNothing) {
  expectWhole(record("threads"), 300);
}

TEST_P(TracerSession, AChildForkedAfterTheFirstRangeIsTracedOnItsOwnGpu) {
  const Capture capture = record("fork");
  expectWhole(capture, 2);
  EXPECT_EQ(capture.runs.at(0).trace->ranges.size(), 1);
  EXPECT_EQ(devicesOf(capture).size(), 2);
}

TEST_P(TracerSession, ABlockIsFreedOnlyOnceOtherThreadsHaveLeftIt) {
  expectWhole(record("blocks"), 8);
}

TEST_P(TracerSession, ACallThatOutlastsItsBlockIsNotInTheNext) {
  const Capture capture = record("across-blocks");
  expectWhole(capture, 2);
  const Trace& trace = *capture.runs.at(0).trace;
  std::vector<std::string> calls;
  calls.reserve(trace.calls.size());
  for (const HostSpan& call : trace.calls.info) calls.emplace_back(trace.names[call.name]);
  // Only the driver's part of the sync began in the second block.
  EXPECT_THAT(calls,
              testing::UnorderedElementsAre("cudaLaunchKernel", "cuStreamSynchronize", "cudaLaunchKernel"));
}

// ThreadSanitizer lets no thread start after a fork beside other threads.
TEST(TracerFork, AChildDoesNotWaitForTheThreadsOfItsParent) {
  const Recording recording = recordWithDouble({{helper("traced-program"), {"fork-in-callback"}}});
  EXPECT_EQ(recording.capture.value().runs.at(0).trace->operations.size(), 1);
}

using Variables = std::map<std::string, std::string>;

std::vector<Process> processesOf(const std::string& mode, const Variables& variables) {
  const Recording recording = recordWithDouble({{helper("traced-program"), {mode}, variables}});
  std::vector<Process> processes;
  for (const auto& [id, process] : recording.capture.value().runs.at(0).trace->processes) {
    processes.push_back(process);
  }
  return processes;
}

auto hasRank(std::optional<std::uint32_t> rank) {
  return testing::Field(&Process::rank, rank);
}

TEST(TracedRanks, ALaunchOfOneTaskHasNoRanks) {
  for (const Variables& variables :
       {Variables{{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "8"}},
        Variables{{"SLURM_PROCID", "0"}, {"SLURM_STEP_NUM_TASKS", "1"}},
        Variables{{"OMPI_COMM_WORLD_RANK", "0"}, {"OMPI_COMM_WORLD_SIZE", "1"}}}) {
    EXPECT_THAT(processesOf("calls", variables), testing::ElementsAre(hasRank({})));
  }
}

TEST(TracedRanks, WorkersOnTheirOwnGpusDoNotInheritARankButAHelperDoes) {
  Variables task{{"SLURM_PROCID", "1"}, {"SLURM_STEP_NUM_TASKS", "2"}, {"GPU_OF_CHILD", "b"}};
  EXPECT_THAT(processesOf("spawn", task), testing::ElementsAre(hasRank({}), hasRank({})));
  task["GPU_OF_CHILD"] = "a";
  EXPECT_THAT(processesOf("spawn", task), testing::ElementsAre(hasRank(1), hasRank(1)));
}

TEST(TracedRanks, OnlyTheIdThatTorchrunWasGivenNamesAJob) {
  const auto jobOf = [](const char* id, const char* restarts) {
    return processesOf("calls",
                       {{"RANK", "1"}, {"TORCHELASTIC_RUN_ID", id}, {"TORCHELASTIC_RESTART_COUNT", restarts}})
        .at(0)
        .job;
  };
  const std::uint32_t job = jobOf("17", "0").value();
  EXPECT_EQ(jobOf("17", "2"), job);
  EXPECT_NE(jobOf("18", "0"), job);
  EXPECT_EQ(jobOf("none", "0"), std::nullopt);
}

TEST(TracedMps, IsNoticedWithoutItsVariables) {
  const auto usesMps = [](const char* mode) {
    return recordWithDouble({{helper("traced-program"), {mode}}}).capture.value().platform.usesMps(0);
  };
  EXPECT_TRUE(usesMps("mps"));
  EXPECT_FALSE(usesMps("calls"));
}

TEST_P(TracerSession, EveryKindOfRangeAndNameIsKept) {
  const Capture capture = record("nvtx");
  const Trace& trace = *capture.runs.at(0).trace;
  std::map<Nanos, std::string> byEnd;
  for (Row row = 0; row < trace.ranges.size(); ++row) {
    byEnd[trace.ranges.end[row]] = trace.names[trace.ranges.info[row].name];
    EXPECT_EQ(trace.names[trace.threads[trace.ranges.info[row].thread].name.value()], "main");
  }
  const auto is = [](const char* name) { return testing::Pair(testing::_, name); };
  EXPECT_THAT(byEnd, testing::ElementsAre(is("wide é"), is("handed over"), is("mark"), is("registered")));
  EXPECT_EQ(trace.names[trace.streamOf(0).name.value()], "upload");
}

TEST_P(TracerSession, AProfilerThatTakesOverIsNamed) {
  const Capture capture = record("other-profiler");
  EXPECT_FALSE(capture.complete);
  EXPECT_THAT(capture.notes.at(0).text, HasSubstr("took CUPTI over"));
}

TEST_P(TracerSession, WhatFollowsAnInvalidRecordCountsAsDropped) {
  EXPECT_EQ(record("invalid").runs.at(0).trace->dropped, 10);
}

TEST_P(TracerSession, AKilledProgramKeepsItsRecordsItsRankAndItsCupti) {
  const Capture capture = record("killed", {{"RANK", "3"}, {"SLURM_PROCID", "0"}});
  EXPECT_FALSE(capture.complete);
  EXPECT_EQ(devicesOf(capture).at(0).kernels, 1);
  EXPECT_EQ(capture.runs.at(0).trace->processes.begin()->second.rank, 3);
  EXPECT_EQ(capture.platform.cupti, "12.9");
}

INSTANTIATE_TEST_SUITE_P(Built, TracerSession, testing::Values("", "-tsan"), [](const auto& build) {
  return std::string(build.param.empty() ? "AsReleased" : "WithThreadSanitizer");
});

}  // namespace
}  // namespace overlapse::test
