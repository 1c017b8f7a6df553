#include "kernels/tracer/nvtx_log.h"

#include <gmock/gmock.h>

namespace overlapse::tracer {
namespace {

auto isRange(std::int64_t start, std::int64_t end, std::uint32_t thread, const char* name) {
  return testing::FieldsAre(Interval{Nanos(start), Nanos(end)}, thread, name, "");
}

TEST(NvtxLog, HasAStackForEachThreadAndDomain) {
  RecordedTime always(Interval{Nanos(0), Nanos::max()});
  NvtxLog log(always);
  EXPECT_EQ(log.push("", Nanos(1), 7, "outer"), 0);
  EXPECT_EQ(log.push("", Nanos(2), 7, "inner"), 1);
  EXPECT_EQ(log.push("library", Nanos(3), 7, "of another domain"), 0);
  EXPECT_EQ(log.pop("", Nanos(4), 8), -1);
  EXPECT_EQ(log.pop("", Nanos(5), 7), 1);
  EXPECT_THAT(log.take().ranges, testing::ElementsAre(isRange(2, 5, 7, "inner")));
  EXPECT_EQ(log.pop("", Nanos(6), 7), 0);
  EXPECT_EQ(log.pop("", Nanos(7), 7), -1);
  EXPECT_THAT(log.take().ranges, testing::ElementsAre(isRange(1, 6, 7, "outer")));
}

TEST(NvtxLog, KeepsOnlyWhatLiesInTheRecordedTime) {
  RecordedTime recorded(Interval{Nanos(10), Nanos(20)});
  NvtxLog log(recorded);
  log.end(log.start("", Nanos(9), 7, "early"), Nanos(12));
  log.end(log.start("", Nanos(11), 7, "inside"), Nanos(12));
  log.end(log.start("", Nanos(11), 7, "late"), Nanos(21));
  log.end(99, Nanos(13));
  log.mark("", Nanos(15), 7, "mark");
  EXPECT_THAT(log.take().ranges,
              testing::ElementsAre(isRange(11, 12, 7, "inside"), isRange(15, 15, 7, "mark")));
}

}  // namespace
}  // namespace overlapse::tracer
