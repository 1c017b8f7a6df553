#include "core/compare/comparison.h"
#include "core/run/scenario_run.h"
#include "tests/gpu/gpu_test.h"

namespace overlapse::test {
namespace {

std::shared_ptr<const Capture> sharedCaptureOf(std::string_view name,
                                               const std::vector<std::string>& settings = {}) {
  return std::make_shared<const Capture>(runScenario(preset(name, settings), Installation::current()));
}

TEST_F(OnGpu, ARerunIsNoDifferenceNineTimesInTen) {
  const auto first = sharedCaptureOf("small-grids");
  int same = 0;
  for (int i = 0; i < 10; ++i) {
    same += static_cast<int>(compareCaptures({first, sharedCaptureOf("small-grids")}).verdict.kind ==
                             SpeedVerdict::Kind::NoDifference);
  }
  EXPECT_GE(same, 9);
}

TEST_F(OnGpu, PageableIsSlowerThanPinned) {
  EXPECT_EQ(compareCaptures(
                {sharedCaptureOf("pipeline"), sharedCaptureOf("pipeline", {"steps.copy.memory=pageable"})})
                .verdict.kind,
            SpeedVerdict::Kind::Slower);
}

}  // namespace
}  // namespace overlapse::test
