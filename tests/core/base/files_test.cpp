#include "core/base/files.h"

#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

TEST(Files, PathsAreUtf8) {
  EXPECT_EQ(fs::path("aé试😀z").u16string(), u"aé试😀z");
  EXPECT_EQ(fs::path(u"aé试😀z").string(), "aé试😀z");
}

TEST(Files, SaysWhyAPathCannotBeUsed) {
  const TemporaryFolder folder;
  EXPECT_THAT([&] { replaceFile(folder.path() / "no/such", "x"); }, refuses("its folder does not exist"));
  EXPECT_THAT([&] { replaceFile(folder.path(), "x"); }, refuses("other than a file"));
  EXPECT_THAT([&] { readFile(folder.path(), 10); }, refuses("not a file"));
  EXPECT_THAT([&] { readFile(folder.path() / "absent", 10); }, refuses("No such file"));
  replaceFile(folder.path() / "long", std::string(2048, 'x'));
  EXPECT_THAT([&] { readFile(folder.path() / "long", 1024); }, refuses("2 KiB", "1 KiB at most"));
}

}  // namespace
}  // namespace overlapse::test
