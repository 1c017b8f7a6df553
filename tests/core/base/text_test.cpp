#include "core/base/text.h"

#include <gmock/gmock.h>

#include "core/base/error.h"

namespace overlapse {
namespace {

TEST(Text, NothingThatSteersATerminalIsPrintable) {
  // ESC, the one-byte CSI, a right-to-left override, an isolate, and a byte that is no UTF-8.
  // NOLINTNEXTLINE(misc-misleading-bidirectional): such text is what is being tested.
  for (const std::string bad : {"\x1b", "\xc2\x9b", "\xe2\x80\xae", "\xe2\x81\xa6",
                                "\xff"}) {  // NOLINT(misc-misleading-bidirectional)
    EXPECT_THAT(printable("a" + bad + "z"), testing::Not(testing::HasSubstr(bad)));
    EXPECT_THAT(printableLines("a\n" + bad + "z"),
                testing::AllOf(testing::StartsWith("a\n"), testing::Not(testing::HasSubstr(bad))));
  }
  EXPECT_EQ(printable("é 试 😀"), "é 试 😀");
  EXPECT_EQ(printableJson("\"a\xc2\x9b\""), R"("a\u009b")");
}

TEST(Text, IsCutBetweenLetters) {
  EXPECT_EQ(shortened("试试试试", 3), "试试…");
  EXPECT_EQ(shortened("试试试", 3), "试试试");
}

TEST(Errors, RunningOutOfMemoryIsSaidInWords) {
  EXPECT_THAT(messageOf(std::bad_alloc()), testing::StartsWith("There is not enough memory."));
}

}  // namespace
}  // namespace overlapse
