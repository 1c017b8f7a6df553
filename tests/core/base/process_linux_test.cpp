#include <thread>

#include "core/base/process/process.h"
#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

Command shell(const std::string& script) {
  return {"/bin/sh", {"-c", script, "sh", "a b", "$HOME"}, {{"GIVEN", "é"}}};
}

bool endsSoon(const std::string& pid) {
  for (int i = 0; i < 1000; ++i, std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    std::string status;
    std::getline(std::ifstream("/proc/" + pid + "/stat"), status);
    if (status.empty() || status.find(") Z ") != std::string::npos) return true;
  }
  return false;
}

TEST(Process, PassesArgumentsAsTheyAreAndGathersBothOutputs) {
  const Outcome outcome = outcomeOf(shell(R"(echo "$1|$2|$GIVEN"; printf unfinished >&2; exit 7)"));
  EXPECT_EQ(outcome.output, "a b|$HOME|é\nunfinished\n");
  EXPECT_EQ(outcome.status, 7);
}

TEST(Process, AStopEndsChildrenThatIgnoreIt) {
  const std::stop_source stop;
  std::string child;
  const auto onLine = [&](std::string_view line) {
    child = line;
    stop.request_stop();
  };
  EXPECT_EQ(runProcess(shell("trap '' TERM; sleep 100 & echo $!; wait"), onLine, stop.get_token()).kind,
            Ending::Kind::Cancelled);
  EXPECT_TRUE(endsSoon(child));
}

TEST(Process, SaysHowItEnded) {
  const auto ignore = [](std::string_view) {};
  EXPECT_EQ(runProcess(shell("sleep 100"), ignore, {}, std::chrono::steady_clock::now()).kind,
            Ending::Kind::TimedOut);
  EXPECT_THAT(runProcess(shell("kill -9 $$"), ignore).describe(),
              testing::StartsWith("was killed by signal 9"));
  EXPECT_THAT([&] { runProcess({"/no/such/program"}, ignore); },
              refuses<RunError>("Cannot start /no/such/program"));
}

}  // namespace
}  // namespace overlapse::test
