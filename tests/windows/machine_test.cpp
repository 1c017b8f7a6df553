#include "core/run/host.h"
#include "core/storage/json.h"
#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// A copy of the installation under an awkward name, to which a test adds doubles of NVIDIA's DLLs.
class OnWindows : public testing::Test {
protected:
  OnWindows() {
    const fs::path prefix = thisProgram().parent_path().parent_path();
    for (const char* folder :
         {"bin", "lib/overlapse", "share", "kit/bin", "kit/extras/CUPTI/lib64", "kit/extras/CUPTI/lib/x64"}) {
      fs::create_directories(root_ / folder);
    }
    for (const char* part : {"bin/overlapse.exe", "bin/overlapse-runner.exe", "lib/overlapse", "share"}) {
      fs::copy(prefix / part, root_ / part, fs::copy_options::recursive);
    }
    writeScenario(
        "rounds = 4\nwarmup = 1\nrepeats = 3\nstreams.count = 1\n[[steps]]\ndo = 'launch'\nkernel = "
        "'spin'\ngrid = 3\nduration = '2 ms'\n");
  }

  void writeScenario(std::string_view text) const { replaceFile(root_ / "spins é.toml", text); }

  void installDriver() const {
    for (const char* name : {"nvcuda.dll", "nvml.dll"}) fs::copy(helper("doubles") / name, root_ / "bin");
  }

  void installToolkit(std::string_view cuptiFolder = "lib64") const {
    installDriver();
    fs::copy(helper("doubles/cudart64_12.dll"), root_ / "kit/bin");
    fs::copy(helper("doubles/cupti64_2025.2.1.dll"), root_ / "kit/extras/CUPTI" / cuptiFolder);
  }

  [[nodiscard]] Outcome overlapse(std::vector<std::string> arguments,
                                  std::map<std::string, std::string> variables = {}) const {
    variables.insert(
        {{"CUDA_PATH", (root_ / "kit").string()}, {"TMP", root_.string()}, {"DOUBLE_CUPTI", "28"}});
    return outcomeOf({root_ / "bin/overlapse.exe", std::move(arguments), variables, root_});
  }

  [[nodiscard]] Json statsOfOutput() const {
    return parseJson(overlapse({"stats", "试 é.ovl", "--json"}).output);
  }

private:
  TemporaryFolder folder_;
  fs::path root_ = folder_.path() / "Überlapse 试";
};

TEST_F(OnWindows, WithNoDriverCapturesCanBeViewed) {
  const Outcome doctor = overlapse({"doctor"});
  EXPECT_EQ(doctor.status, 3);
  EXPECT_THAT(doctor.output,
              AllOf(HasSubstr("Windows"), HasSubstr(", build "), HasSubstr("No NVIDIA driver was found")));
  EXPECT_EQ(overlapse({"export", "share/overlapse/recordings/pipeline.ovl", "-o", "试 é.ovl"}).status, 0);
  EXPECT_EQ(overlapse({"compare", "share/overlapse/recordings/pipeline.ovl", "试 é.ovl", "--fail-over", "0"})
                .status,
            0);
}

TEST_F(OnWindows, APathMayBeginWithASlash) {
  const Outcome outcome = overlapse({"stats", "/no such folder/a.ovl"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.output, HasSubstr("no such folder/a.ovl"));
}

TEST_F(OnWindows, WithOnlyADriverRunsAreTimed) {
  installDriver();
  EXPECT_THAT(overlapse({"doctor"}).output,
              AllOf(HasSubstr("Runs call the driver itself"), HasSubstr("CUPTI was not found")));
  const Outcome run = overlapse({"run", "spins é.toml", "-o", "试 é.ovl"}, {{"DOUBLE_MODEL", "2"}});
  ASSERT_EQ(run.status, 0) << run.output;
  const Json stats = statsOfOutput();
  EXPECT_EQ(stats.at("platform").at("os"), "windows");
  EXPECT_EQ(stats.at("platform").at("driver_model"), "MCDM");
  EXPECT_EQ(stats.at("timing").at("untraced").at("repeats"), 3);
  EXPECT_TRUE(stats.at("devices").empty());
}

TEST_F(OnWindows, WithAToolkitRunsAreTraced) {
  installToolkit();
  const Outcome run = overlapse({"run", "spins é.toml", "-o", "试 é.ovl"});
  ASSERT_EQ(run.status, 0) << run.output;
  const Json stats = statsOfOutput();
  EXPECT_EQ(stats.at("platform").at("driver_model"), "WDDM");
  EXPECT_EQ(stats.at("platform").at("toolkit"), "12.8");
  EXPECT_EQ(stats.at("platform").at("cupti"), "12.9");
  EXPECT_EQ(stats.at("devices").at(0).at("kernels"), 4);
  EXPECT_EQ(stats.at("devices").at(0).at("kernel_busy_ns"), 8'000'000);
}

TEST_F(OnWindows, AnOldCuptiIsRefusedByName) {
  installToolkit();
  EXPECT_THAT(overlapse({"doctor"}, {{"DOUBLE_CUPTI", "24"}}).output,
              HasSubstr("cupti64_2025.2.1.dll is older than CUDA 12.8"));
}

TEST_F(OnWindows, ACuptiThatIsTooNewForTheDriverIsRefusedByName) {
  installToolkit();
  EXPECT_THAT(overlapse({"doctor"}, {{"DOUBLE_CUPTI", "130001"}}).output,
              HasSubstr("is of CUDA 13.0, but the driver supports only 12.9"));
}

TEST_F(OnWindows, AProgramIsRecordedToItsEnd) {
  installToolkit("lib/x64");
  const Outcome run =
      overlapse({"record", "-o", "试 é.ovl", "--", "bin/overlapse-runner.exe", "spins é.toml"});
  ASSERT_EQ(run.status, 0) << run.output;
  EXPECT_EQ(statsOfOutput().at("complete"), true);
  EXPECT_EQ(statsOfOutput().at("devices").at(0).at("kernels"), 16);
}

TEST_F(OnWindows, ALongKernelIsWarnedOfAndAStopKeepsWhatHadEnded) {
  installToolkit();
  writeScenario(
      "time_limit = '4 s'\nwarmup = 0\nstreams.count = 1\n[[steps]]\ndo = 'launch'\nkernel = "
      "'empty'\n[[steps]]\ndo = 'launch'\nkernel = 'spin'\ngrid = 1\nduration = '9 s'\n");
  const Outcome run = overlapse({"run", "spins é.toml", "-o", "试 é.ovl"});
  EXPECT_EQ(run.status, 4);
  EXPECT_THAT(run.output,
              AllOf(testing::StartsWith("One launch of spin could take 9.0 s"), HasSubstr("time limit")));
  EXPECT_EQ(statsOfOutput().at("devices").at(0).at("kernels"), 1);
}

}  // namespace
}  // namespace overlapse::test
