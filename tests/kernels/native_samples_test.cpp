#include "core/explain/explanation.h"
#include "core/output/site_output.h"
#include "core/statistics/breakdown.h"
#include "tests/kernels/recording_with_double.h"

namespace overlapse::test {
namespace {

class NativeSamples : public testing::Test {
protected:
  const Trace& record(const std::string& mode, const std::string& build = "") {
    const Recording recording = recordWithDouble(
        {{helper("sampled-program" + build), {mode, helper("libpluginA.so")}, {}, OVERLAPSE_SOURCE_DIR}},
        build);
    EXPECT_TRUE(recording.ending.succeeded()) << recording.ending.describe();
    capture_ = recording.capture.value();
    return trace();
  }

  [[nodiscard]] const Trace& trace() const { return *capture_.runs.at(0).trace; }
  [[nodiscard]] const std::vector<Note>& notes() const { return capture_.notes; }
  [[nodiscard]] Part part() const { return wholePart(capture_.runs.at(0).trace, ""); }

  /// Of the samples in that state that begin between each `first`th of three launches and the next, the share
  /// whose stacks lead from main() to that function. A busy machine has fewer samples, and no others.
  [[nodiscard]] double shareOf(Row first, std::string_view function,
                               ThreadState state = ThreadState::Running) const {
    double all = 0;
    double fitting = 0;
    for (Row call = first; call + 1 < trace().calls.size(); call += 3) {
      const Interval gap{trace().calls.end[call], trace().calls.start[call + 1]};
      const Lane rows = trace().samplesIn(trace().calls.info[call].thread, gap);
      for (Row row = rows.first; row < rows.last; ++row) {
        const HostSample& sample = trace().samples.info[row];
        if (sample.state != state || !gap.contains(trace().samples.start[row])) continue;
        ++all;
        if (has(sample.stack, "main") && has(sample.stack, function)) ++fitting;
      }
    }
    return fitting / std::max(all, 1.0);
  }

  [[nodiscard]] bool has(StackId stack, std::string_view function) const {
    return std::ranges::any_of(trace().stacks.pathTo(stack),
                               [&](StackId level) { return trace().stacks[level].function == function; });
  }

  /// gVisor does not.
  static bool systemTellsOfThreads() { return fs::exists("/proc/self/syscall"); }

private:
  Capture capture_;
};

TEST_F(NativeSamples, NameTheFunctionsThatRunAndWait) {
  if (!systemTellsOfThreads()) GTEST_SKIP() << "This system has no safe timer.";
  record("work");
  EXPECT_GT(shareOf(0, "sortCells"), 0.9);
  EXPECT_GT(shareOf(1, "spin"), 0.9);
  EXPECT_GT(shareOf(2, "sleepInLargeFrame", ThreadState::Sleeping), 0.9);
  EXPECT_EQ(shareOf(1, "sortCells") + shareOf(0, "spin"), 0);
  EXPECT_THAT(notes(), testing::IsEmpty());

  const std::vector<FlatRow> lines = flatBreakdownOf(trace(), costsByStack(part()), Grouping::Line);
  EXPECT_THAT(lines, testing::Contains(testing::Truly([&](const FlatRow& row) {
                return row.own.idle > std::chrono::milliseconds(50) &&
                       sourceOfSite(trace(), row.stack, OVERLAPSE_SOURCE_DIR) == "std::ranges::sort(cells);";
              })));
}

TEST_F(NativeSamples, InCodeWithoutUnwindTablesNameItsCaller) {
  if (!systemTellsOfThreads()) GTEST_SKIP() << "This system has no safe timer.";
  record("no-tables");
  EXPECT_GT(shareOf(0, "runWithoutTables"), 0.9);
}

TEST_F(NativeSamples, WithoutTheSignalNameCallsAndGuessNothing) {
  for (const char* mode : {"own-handler", "blocked"}) {
    record(mode);
    EXPECT_GT(shareOf(0, "sortCells"), 0.5) << mode;
    EXPECT_LT(shareOf(1, "sortCells"), 0.2) << mode;
    EXPECT_THAT(notes(),
                testing::ElementsAre(testing::Field(&Note::text, testing::HasSubstr("only by the calls"))));
  }
}

TEST_F(NativeSamples, TheProgramDoesNotNotice) {
  EXPECT_GT(record("everything").samples.size(), 50);
  EXPECT_GT(record("threads", "-tsan").samples.size(), 0);
}

TEST_F(NativeSamples, AThreadThatSharesItsCoreWaitsForItAndNoLineIsBlamed) {
  if (!fs::exists("/proc/self/schedstat")) GTEST_SKIP() << "This system does not tell of waits for a core.";
  EXPECT_GT(record("one-core").processes.begin()->second.cores, 0U);
  const Explanation explanation = explainPart(std::make_shared<const Part>(part()), {});
  const Finding& first = explanation.findings.at(0);
  EXPECT_THAT(first.remedy(), testing::AnyOf(Remedy::FreeACore, Remedy::RaiseCpuQuota));
  EXPECT_EQ(first.stack, StackId::None);
}

TEST_F(NativeSamples, ALaunchThatWasATailCallHasItsLine) {
  const StackId stack = stacksOfKernel(record("tail-calls"), "at the end").at(0);
  EXPECT_EQ(sourceOfSite(trace(), stack, OVERLAPSE_SOURCE_DIR), R"(__device_stub_kernel("at the end");)");
  EXPECT_TRUE(has(stack, "endsWithThat"));
  EXPECT_THAT(sourceOfSite(trace(), stacksOfKernel(trace(), "alone").at(0), OVERLAPSE_SOURCE_DIR),
              testing::HasSubstr("alone"));

  // Two functions end with that kernel, and the call does not tell which it was.
  const StackId unknown = stacksOfKernel(trace(), "through a pointer").at(0);
  EXPECT_EQ(sourceOfSite(trace(), unknown, OVERLAPSE_SOURCE_DIR), "step();");
  SourceFinder sources;
  EXPECT_THAT(siteRemarksOn({.stack = unknown}, trace(), sources),
              testing::ElementsAre(testing::HasSubstr("is the caller's")));
}

}  // namespace
}  // namespace overlapse::test
