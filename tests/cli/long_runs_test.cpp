#include "core/storage/json.h"
#include "tests/cli/cli_test.h"
#include "tests/support/generated_job.h"

namespace overlapse::test {
namespace {

using testing::HasSubstr;

/// Shell: `await CONDITION` gives up after a minute.
constexpr const char* kAwait = R"(
  await() { for try in $(seq 600); do eval "$1" >/dev/null 2>&1 && return; sleep 0.1; done; exit 99; }
)";

TEST_F(Cli, AfterKill9TheRecordsOpenUnderTheCapturesName) {
  const Outcome killed = shell(std::string(kAwait) + R"(
    overlapse record -o run.ovl -- sh -c 'echo $$ >program; exec traced-program steady' >log 2>&1 &
    await 'overlapse stats run.ovl'
    kill -9 $! $(cat program))");
  ASSERT_EQ(killed.status, 0) << killed.output;
  EXPECT_FALSE(fs::exists("run.ovl"));
  expectStatus(0, {"stats", "run.ovl"}, "was cut off or is still running");
  expectStatus(0, {"export", "run.ovl.records", "-o", "rescued.ovl"}, "");
  expectStatus(0, {"stats", "rescued.ovl", "--whole"}, "first");
}

TEST_F(Cli, IfSavingFailsTheRecordsStay) {
  // The program takes the disk, or the memory, from the recorder as it ends.
  for (const std::string limit : {"fsize=100", "as=1000000"}) {
    const Outcome failed = shell(
        "overlapse record -o run.ovl -- sh -c 'traced-program poll; prlimit --pid $PPID --" + limit + "'");
    EXPECT_NE(failed.status, 0) << limit;
    EXPECT_FALSE(fs::exists("run.ovl")) << limit;
    EXPECT_EQ(Json::parse(overlapse({"stats", "run.ovl", "--json"}).output)["devices"][0]["kernels"], 20'000)
        << limit;
    fs::remove_all("run.ovl.records");
  }
}

TEST_F(Cli, ASpoolThatCannotBeReadIsNamedAndStays) {
  const Outcome saved = shell(
      "overlapse record -o run.ovl -- sh -c 'traced-program calls; seq 100 >run.ovl.records/other.spool'");
  EXPECT_THAT(saved.output, HasSubstr("1 spool in run.ovl.records cannot be read"));
  EXPECT_TRUE(fs::exists("run.ovl"));
  EXPECT_TRUE(fs::exists("run.ovl.records/other.spool"));
}

TEST_F(Cli, ASavedRecordingLeavesNoRecordsBehind) {
  EXPECT_THAT(shell("overlapse record -o run.ovl -- traced-program calls").output,
              HasSubstr("Saved run.ovl"));
  EXPECT_FALSE(fs::exists("run.ovl.records"));
}

TEST_F(Cli, KeepHoldsTheLastStretchAndSavesItOnASignal) {
  const Outcome kept = shell(std::string(kAwait) + R"(
    overlapse record --keep 0.3 -o run.ovl -- traced-program steady >log 2>&1 &
    await 'overlapse stats run.ovl --whole >now && ! grep first now'
    kill -USR1 $!
    await 'grep Saved log'
    touch stop
    wait $! && sed -n 's/^Saved //p' log | head -1)");
  ASSERT_EQ(kept.status, 0) << kept.output << contentsOf("log");
  expectStatus(0, {"stats", std::string(trimmed(kept.output))}, "This was saved while the program went on.");
  const std::string atExit = overlapse({"stats", "run.ovl", "--whole"}).output;
  EXPECT_THAT(atExit, testing::AllOf(HasSubstr("   last"), testing::Not(HasSubstr("   first"))));
  EXPECT_LE(Json::parse(overlapse({"stats", "run.ovl", "--json"}).output)["devices"][0]["span_ns"],
            300'001'000);
}

TEST_F(Cli, ALongCaptureHasStatisticsOfAllAndFindingsOfAStretch) {
  savedIn(".", GeneratedJob{.ranks = 1, .steps = 3000}.files());
  const std::string asLong = "OVERLAPSE_LONG_CAPTURE=20000 overlapse ";
  ASSERT_EQ(shell(asLong + "export rank0.ovl -o long.ovl").status, 0);
  const Json whole = Json::parse(overlapse({"stats", "long.ovl", "--json"}).output);
  EXPECT_EQ(Json::parse(shell(asLong + "stats long.ovl --json").output)["devices"], whole["devices"]);
  EXPECT_THAT(shell(asLong + "explain long.ovl").output, HasSubstr("--from and --to choose another"));
  const Json stretch =
      Json::parse(overlapse({"stats", "long.ovl", "--from", "1", "--to", "1.5", "--json"}).output);
  EXPECT_NEAR(stretch["devices"][0]["span_ns"].get<double>(), 0.5e9, 1e5);
}

}  // namespace
}  // namespace overlapse::test
