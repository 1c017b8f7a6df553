#include "core/base/win32.h"
#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

TEST(WindowsProcess, GetsItsArgumentsVariablesAndFolderAsTheyAre) {
  const TemporaryFolder parent;
  const fs::path folder = parent.path() / "Größe 试";
  fs::create_directory(folder);
  const Outcome outcome = outcomeOf({helper("child.exe"),
                                     {"a b", "", R"(say "so")", R"(C:\a b\)", R"(\\"\)", "%PATH%", "试é"},
                                     {{"given", "é试"}},
                                     folder});
  EXPECT_EQ(outcome.output, R"([a b][][say "so"][C:\a b\][\\"\][%PATH%][试é]é试)"
                            "\nGröße 试\n");
  EXPECT_EQ(outcome.status, 7);
}

TEST(WindowsProcess, AStopEndsItsChildren) {
  std::stop_source stop;
  win32::Handle grandchild;
  const auto onLine = [&](std::string_view line) {
    grandchild.reset(OpenProcess(SYNCHRONIZE, FALSE, std::stoul(std::string(line))));
    stop.request_stop();
  };
  EXPECT_EQ(runProcess({helper("child.exe"), {"parent"}}, onLine, stop.get_token()).kind,
            Ending::Kind::Cancelled);
  ASSERT_TRUE(grandchild);
  EXPECT_EQ(WaitForSingleObject(grandchild.get(), 10'000), WAIT_OBJECT_0);
}

TEST(WindowsProcess, SaysHowItEnded) {
  const auto ignore = [](std::string_view) {};
  EXPECT_EQ(runProcess({helper("child.exe"), {"sleeper"}}, ignore, {}, std::chrono::steady_clock::now()).kind,
            Ending::Kind::TimedOut);
  EXPECT_EQ(Ending({Ending::Kind::Exited, static_cast<int>(0xC0000005)}).describe(),
            "ended with status 0xC0000005");
  EXPECT_THAT([&] { runProcess({"no such program"}, ignore); },
              refuses<RunError>("Cannot start no such program: "));
}

}  // namespace
}  // namespace overlapse::test
