#include "core/storage/capture_file.h"
#include "core/storage/json.h"
#include "tests/cli/cli_test.h"
#include "tests/support/shaped_loop.h"
#include "tests/support/training_loop.h"

namespace overlapse::test {
namespace {

using testing::HasSubstr;

class CheckCommand : public Cli {
protected:
  CheckCommand() {
    fs::copy_file(fixture("sites/train.py"), "train.py");
    fs::copy_file(fixture("sites/logging.ovl"), "logging.ovl");
    saveCapture(TrainingLoop{.range = "step"}.capture(), "loop.ovl");
  }

  /// Lines 1 and 2 of loop.py have the same text.
  static void saveLoop(const std::string& name, const ShapedLoop& loop) {
    replaceFile("loop.py", "total += loss.item()\ntotal += loss.item()\n");
    saveCapture(loop.capture(), name);
  }

  [[nodiscard]] std::string proposedFor(const std::string& capture) const {
    const Outcome outcome = overlapse({"check", capture, "--propose"});
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return outcome.output;
  }

  void expectCheck(int status, const std::string& capture, const std::string& budgets,
                   const std::string& words) const {
    replaceFile("budgets.toml", budgets);
    expectStatus(status, {"check", capture}, words);
  }
};

TEST_F(CheckCommand, LimitsAreOfASteadyStep) {
  expectCheck(0, "loop.ovl", "step_time = '10 ms'\nidle = '31%'\nexposed_communication = '0%'",
              "Within its budgets");
  expectCheck(1, "loop.ovl", "step_time = '9.9 ms'", "FAILED");
  expectCheck(1, "loop.ovl", "idle = '29 %'", "most to gain");
  expectCheck(1, "loop.ovl", "idle = '2.9 ms'", "3.01 ms");
  expectCheck(1, "logging.ovl", "idle = '1%'", "train.py:44  print(");
}

TEST_F(CheckCommand, ASyncOutsideTheListIsNamed) {
  expectCheck(1, "logging.ovl", "allowed_syncs = []", R"(train.py:44  print(f"loss {loss.item():.3f}"))");
  for (const std::string site : {"train.py", "./train.py:44", "*.py:logging", "train.py: loss.item()"}) {
    expectCheck(0, "logging.ovl", "allowed_syncs = ['" + site + "']", "passed");
  }
  for (const std::string site : {"rain.py", "train.py:4", "train.py:loss", "train.py:loader"}) {
    expectCheck(1, "logging.ovl", "allowed_syncs = ['" + site + "']", "train.py:44");
  }
  const Json json = Json::parse(overlapse({"check", "logging.ovl", "budgets.toml", "--json"}).output);
  EXPECT_EQ(json["passed"], false);
  EXPECT_EQ(json["stray_syncs"][0]["line"], 44);
  expectStatus(1, {"check", "logging.ovl", "--markdown"}, "- `train.py:44` `print(");
}

TEST_F(CheckCommand, WhatItProposesPassesAsWindowsSavesIt) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : overlapse({"check", "logging.ovl", "--propose"}).output) {
    saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  EXPECT_THAT(saved, HasSubstr("loss.item()"));
  expectCheck(0, "logging.ovl", saved, "allowed_syncs");
}

TEST_F(CheckCommand, AStallCountsInTheMeanAndInTheSlowestStep) {
  saveCapture(TrainingLoop{.range = "step", .slowHostAt = 6}.capture(), "stall.ovl");
  expectCheck(1, "stall.ovl", "step_time = '12 ms'", "13.0 ms");
  expectCheck(0, "stall.ovl", "step_time = '13 ms'\nslowest_step = '40 ms'", "Within its budgets");
  expectCheck(1, "stall.ovl", "slowest_step = '39 ms'", "40.0 ms");
}

TEST_F(CheckCommand, ASecondSyncWithTheTextOfAnAllowedOneFails) {
  saveLoop("one.ovl", {});
  saveLoop("two-lines.ovl", {.syncLines = {1, 2}});
  saveLoop("twice.ovl", {.syncLines = {1, 1}});
  const std::string proposed = proposedFor("one.ovl");
  EXPECT_THAT(proposed, HasSubstr(R"x({site = "loop.py:total += loss.item()", per_step = 1})x"));
  expectCheck(0, "one.ovl", proposed, "Within its budgets");
  for (const char* capture : {"two-lines.ovl", "twice.ovl"}) {
    expectCheck(1, capture, proposed, "has 2 a step, and 1 allowed");
    expectCheck(0, capture, proposedFor(capture), "Within its budgets");
  }
  expectCheck(1, "two-lines.ovl", "allowed_syncs = ['loop.py:loss.item()']", "is on 2 lines, and 1 allowed");
  expectCheck(0, "two-lines.ovl", "allowed_syncs = ['loop.py:loss.item()', 'loop.py:loss.item()']", "passed");
  expectCheck(1, "one.ovl", "allowed_syncs = [{site = 'loop.py', per_step = 0.5}]", "has 1 a step");
  expectCheck(0, "one.ovl", "allowed_syncs = [{site = 'loop.py:1', total = 12}]", "passed");
  expectCheck(1, "one.ovl", "allowed_syncs = [{site = 'loop.py:1', total = 11}]", "has 12 in all");
}

TEST_F(CheckCommand, ASyncAtTheEndOfTheOnlyStepIsSeen) {
  saveLoop("single.ovl", {.pauses = {}});
  expectCheck(1, "single.ovl", "allowed_syncs = []", "loop.py:1");
}

TEST_F(CheckCommand, TheSyncWithWhichTheProfilerEndsAWindowIsNotThePrograms) {
  fs::create_directory("windows");
  for (const int second : {0, 5}) {
    TraceBuilder builder = ShapedLoop{.syncLines = {}}.records();
    builder.call("cudaDeviceSynchronize", 39'131'000, 39'140'000);
    forEachSpanTable([&](auto table) {
      for (Nanos& start : (builder.records().*table).start) start += std::chrono::seconds(second);
      for (Nanos& end : (builder.records().*table).end) end += std::chrono::seconds(second);
    });
    saveCapture(builder.capture(), fmt::format("windows/host_1.{}.pt.trace.json", second));
  }
  expectCheck(0, "windows", "allowed_syncs = []\nslowest_step = '3.03 ms'", "25 steady steps");
}

TEST_F(CheckCommand, AProposalWithoutStepsFailsASlowerRunButNotALongerStartUp) {
  const auto save = [](const char* name, std::int64_t startUp, std::int64_t gap, std::int64_t length) {
    TraceBuilder builder;
    builder.call("cudaFree", -startUp, -1).kernel(1, 0, 1000, "a").kernel(1, gap, gap + length, "b");
    saveCapture(builder.capture(), name);
  };
  save("idle.ovl", 100'000'000, 1'000'000, 1000);
  save("later.ovl", 200'000'000, 1'000'000, 1000);
  save("idler.ovl", 100'000'000, 1'200'000, 1000);
  save("slower.ovl", 100'000'000, 1'000'000, 200'000);
  const std::string proposed = proposedFor("idle.ovl");
  EXPECT_THAT(proposed, HasSubstr("idle = \"1.10 ms\"  # measured: 999 µs"));
  expectCheck(0, "later.ovl", proposed, "Within its budgets");
  expectCheck(1, "idler.ovl", proposed, "1.20 ms");
  expectCheck(1, "slower.ovl", proposed, "1.20 ms");
  expectCheck(2, "idle.ovl", "idle = '100%'", "nothing can fail");
}

TEST_F(CheckCommand, ABudgetThatTheFileCannotShowNeverPasses) {
  replaceFile("table.csv", "Start (ns),Duration (ns),Device,Ctx,Strm,Name\n5,100,0,1,7,k\n");
  expectCheck(2, "table.csv", "allowed_syncs = []", "no sync anywhere");
  Capture launchesOnly = ShapedLoop{.syncLines = {}}.capture();
  saveCapture(launchesOnly, "ours.ovl");
  expectCheck(0, "ours.ovl", "allowed_syncs = []", "passed");
  launchesOnly.source = "Another profiler";
  saveCapture(launchesOnly, "theirs.ovl");
  expectCheck(2, "theirs.ovl", "allowed_syncs = []", "no sync anywhere");

  TraceBuilder lossy = ShapedLoop{.syncLines = {}}.records();
  lossy.records().calls.info.at(20).correlation = Correlation::None;
  saveCapture(lossy.capture(), "lossy.ovl");
  expectCheck(2, "lossy.ovl", "allowed_syncs = []", "1 launch call is missing");
  lossy.records().dropped = 3;
  saveCapture(lossy.capture(), "dropped.ovl");
  expectCheck(2, "dropped.ovl", "step_time = '1 s'", "3 records that were dropped");

  saveCapture(TraceBuilder().graph(1, 0, 1000).capture(), "graph.ovl");
  expectCheck(2, "graph.ovl", "idle = '10%'", "inside its CUDA graphs");
  EXPECT_THAT(proposedFor("graph.ovl"), testing::Not(HasSubstr("idle")));
  expectCheck(1, fixture("v4/large-graph.ovl").string(), "idle = '10%'", "FAILED");

  TraceBuilder rank = ShapedLoop{}.records();
  rank.records().processes[100] = {.rank = 0, .worldSize = 2};
  saveCapture(rank.capture(), "gloo.ovl");
  expectCheck(2, "gloo.ovl", "exposed_communication = '1%'", "OVERLAPSE_COMMUNICATION");
  expectCheck(2, recording("grid-size").string(), "idle = '99%'", "--point");
}

TEST_F(CheckCommand, AnEmptyLimitIsRefused) {
  for (const char* budgets :
       {"step_time = ''", "idle = '%'", "allowed_syncs = ['']", "allowed_syncs = ['train.py:']",
        "allowed_syncs = [{site = 'train.py'}]", "allowed_syncs = [{site = 'train.py', per_step = ''}]",
        "allowed_syncs = [{site = 'train.py', per_step = inf}]"}) {
    expectCheck(2, "logging.ovl", budgets, "budgets.toml:1:");
  }
  expectStatus(2, {"check", "logging.ovl", "--budgets", ""}, "--budgets is empty");
}

TEST_F(CheckCommand, TheBudgetsOfEarlierReleasesStillHold) {
  for (const char* name : {"budgets-0.2/proposed.toml", "budgets-0.2/every-key.toml"}) {
    expectStatus(0, {"check", "logging.ovl", fixture(name).string()}, "allowed_syncs");
  }
}

TEST_F(CheckCommand, WhatCannotBeJudgedNeverPasses) {
  expectStatus(2, {"check", "loop.ovl"}, "--propose");
  expectCheck(2, "loop.ovl", "", "no budget");
  expectCheck(2, "loop.ovl", "\nstep_tim = '1 s'", "budgets.toml:2:");
  expectCheck(2, "loop.ovl", "step_time = 70", "with its unit");
  expectCheck(2, "loop.ovl", "idle = '10,5%'", "a point for decimals");
  expectCheck(2, "loop.ovl", "allowed_syncs = ['train.py']", "no calls with stacks");
  expectCheck(2, recording("small-grids").string(), "step_time = '1 s'", "needs steady steps");
  fs::remove("train.py");
  expectCheck(2, "logging.ovl", "allowed_syncs = ['train.py:loss.item()']", "--source");
  Capture cut = TrainingLoop{}.capture();
  cut.complete = false;
  saveCapture(cut, "cut.ovl");
  expectCheck(2, "cut.ovl", "idle = '99%'", "incomplete");
}

}  // namespace
}  // namespace overlapse::test
