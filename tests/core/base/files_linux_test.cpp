#include "core/base/files.h"
#include "tests/support/environment.h"
#include "tests/support/file_size_limit.h"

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

}  // namespace
}  // namespace overlapse::test
