#include "core/base/files.h"

#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

TEST(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "kept.ovl";
  replaceFile(path, "old");
  {
    const FileSizeLimit full(100);
    EXPECT_THAT([&] { replaceFile(path, std::string(5000, 'x')); },
                refuses<RunError>("Cannot write", "kept.ovl"));
  }
  EXPECT_THROW(replaceFile(path, [](OutputFile&) { throw Cancelled(); }), Cancelled);
  EXPECT_EQ(contentsOf(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ReplacingKeepsLinksAndPermissions) {
  const TemporaryFolder folder;
  const fs::path target = folder.path() / "target";
  replaceFile(target, "old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(target, folder.path() / "link");
  replaceFile(folder.path() / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(contentsOf(target), "new");
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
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
