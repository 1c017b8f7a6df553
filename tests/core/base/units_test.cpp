#include "core/base/units.h"

#include "tests/support/environment.h"
#include "tests/support/properties.h"

namespace overlapse::test {
namespace {

using namespace std::chrono_literals;

TEST(Units, DurationsHaveThreeFigures) {
  EXPECT_EQ(formatDuration(0ns), "0 ns");
  EXPECT_EQ(formatDuration(999ns), "999 ns");
  EXPECT_EQ(formatDuration(1234ns), "1.23 µs");
  EXPECT_EQ(formatDuration(9996us), "10.0 ms");
  EXPECT_EQ(formatDuration(999'700ns), "1.00 ms");
  EXPECT_EQ(formatDuration(-2500ms), "-2.50 s");
}

TEST(Units, TheBandwidthOfATinyCopyIsNotRoundedToNone) {
  EXPECT_EQ(formatBandwidth(4, 2us), "2.00 MB/s");
  EXPECT_EQ(formatBandwidth(200, 2us), "0.10 GB/s");
  EXPECT_EQ(formatBandwidth(50'000, 2us), "25.0 GB/s");
}

TEST(Units, SharesAreNeverRoundedToNoneOrAll) {
  EXPECT_EQ(formatShare(0), "0%");
  EXPECT_EQ(formatShare(0.0002), "<0.1%");
  EXPECT_EQ(formatShare(0.425), "42.5%");
  EXPECT_EQ(formatShare(0.99999), ">99.9%");
  EXPECT_EQ(formatShare(1), "100%");
}

TEST(Units, OffsetsHaveTheDecimalsOfTheirStep) {
  EXPECT_EQ(formatOffset(20ms, 30ms, 5ms), "20 ms");
  EXPECT_EQ(formatOffset(12'345'200ns, 13ms, 200ns), "12.3452 ms");
}

TEST(Units, ReadsWhatPeopleType) {
  EXPECT_EQ(parseBytes("256 MiB"), 256 * kMiB);
  EXPECT_EQ(parseBytes(" 1.5gib "), 1536 * kMiB);
  EXPECT_EQ(parseBytes("100 MB"), 100'000'000);
  EXPECT_EQ(parseCount("512Mi"), 512 * kMiB);
  EXPECT_EQ(parseCount("1e6"), 1'000'000);
  EXPECT_EQ(parseDuration("1.5 ms"), 1500us);
  EXPECT_EQ(parseDuration("20 µs"), 20us);
}

TEST(Units, RefusesWhatIsAmbiguous) {
  EXPECT_THAT([] { parseCount("1,024"); }, refuses("thousands or a fraction"));
  EXPECT_THAT([] { parseCount("1.024"); }, refuses("whole number"));
  EXPECT_THAT([] { parseDuration("5"); }, refuses("with its unit"));
  EXPECT_THAT([] { parseBytes("-1"); }, refuses("negative"));
  EXPECT_THAT([] { parseBytes("inf"); }, refuses("too large"));
  EXPECT_THAT([] { parseBytes("nan"); }, refuses("a size such as"));
  EXPECT_THAT([] { parseBytes(""); }, refuses("a size such as"));
}

TEST(Units, ExactTextGivesTheValueBack) {
  checkProperty([] {
    const auto value = static_cast<std::uint64_t>(anyOf(0, 5000)) << static_cast<unsigned>(anyOf(0, 32));
    const Nanos time(anyOf(0, 100'000) * anyOf(1, 1000) * 1000);
    RC_ASSERT(parseBytes(exactBytes(value)) == value);
    RC_ASSERT(parseCount(exactCount(value)) == value);
    RC_ASSERT(parseDuration(exactDuration(time)).count() == time.count());
  });
}

}  // namespace
}  // namespace overlapse::test
