#include "core/timeline/navigation.h"

#include <gmock/gmock.h>

#include "core/timeline/viewport.h"
#include "tests/support/properties.h"

namespace overlapse::test {
namespace {

using Move = Navigation::Move;

TEST(Navigation, ZoomKeepsTheAnchorInPlace) {
  Navigation navigation(kAt(0, 1'000'000));
  navigation.zoom(4, kAt(200'000, 0).start);
  EXPECT_EQ(navigation.view(), kAt(150'000, 400'000));
}

TEST(Navigation, BackUndoesAWholeGesture) {
  Navigation navigation(kAt(0, 10'000));
  navigation.pan(Nanos(500));
  EXPECT_FALSE(navigation.canGoBack());
  navigation.show(kAt(1000, 2000));
  navigation.pan(Nanos(10));
  navigation.pan(Nanos(10), Move::Continues);
  navigation.back();
  EXPECT_EQ(navigation.view(), kAt(1000, 2000));
  navigation.back();
  EXPECT_EQ(navigation.view(), navigation.bounds());
}

TEST(Navigation, NeverLeavesItsBounds) {
  checkProperty(
      [] {
        Navigation navigation(kAt(0, anyOf(0, 1) == 0 ? anyOf(0, 500) : anyOf(0, 1LL << 61)));
        for (int i = 0; i < 20; ++i) {
          const Interval view = navigation.view();
          navigation.zoom(std::pow(10, anyOf(-9, 9)), view.start + (view.length() / anyOf(1, 9)));
          navigation.pan(navigation.view().length() * anyOf(-1, 1));
          RC_ASSERT(navigation.view().length().count() > 0);
          RC_ASSERT(navigation.view().clippedTo(navigation.bounds()) == navigation.view());
        }
      },
      100);
}

std::vector<std::string> labelsOf(Interval time) {
  std::vector<std::string> labels;
  for (const Tick& tick : ticksOf({time, 0, 500}, TraceBuilder::kEpoch)) {
    if (!tick.label.empty()) labels.push_back(tick.label);
  }
  return labels;
}

TEST(Ticks, FollowTheZoomToTheNanosecond) {
  EXPECT_THAT(labelsOf(kAt(0, 30'500'000)), testing::ElementsAre("0 ms", "10 ms", "20 ms", "30 ms"));
  EXPECT_THAT(labelsOf(kAt(3'600'000'000'010, 3'600'000'000'210)),
              testing::ElementsAre("3600.0000001 s", "3600.0000002 s"));
}

TEST(Viewport, TellsNeighbouringNanosecondsApartLongAfter1970) {
  const Viewport viewport{kAt(0, 200), 10, 1000};
  EXPECT_EQ(viewport.xOf(kAt(1, 1).start), 15);
  EXPECT_EQ(viewport.timeAt(15), kAt(1, 1).start);
}

}  // namespace
}  // namespace overlapse::test
