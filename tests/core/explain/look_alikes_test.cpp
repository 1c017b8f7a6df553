#include "core/analysis/repeats.h"
#include "core/explain/explanation.h"
#include "core/storage/capture_file.h"
#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

// Each was recorded on an H100 by `overlapse record -o CASE.ovl -- look_alikes CASE`.
TEST(LookAlikes, GetTheirCauseOrAreCalledHealthy) {
  int cases = 0;
  for (const auto& entry : fs::directory_iterator(fixture("look-alikes"))) {
    const fs::path& file = entry.path();
    if (file.extension() != ".ovl") continue;
    ++cases;
    const Capture capture = loadCapture(file);
    const Explanation explanation =
        explainPart(std::make_shared<const Part>(judgedPart(capture, "work").value()), capture.platform);
    const std::string found(explanation.healthy ? "healthy" : spell(explanation.findings.at(0).cause()));
    EXPECT_THAT(file.stem().string(), testing::StartsWith(found)) << explanation.verdict;
  }
  EXPECT_EQ(cases, 25);
}

}  // namespace
}  // namespace overlapse::test
