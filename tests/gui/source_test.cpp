#include <QtWidgets>

#include "tests/gui/window_driver.h"

namespace overlapse::test {
namespace {

using testing::HasSubstr;

void chooseSources(const WindowDriver& driver, const fs::path& folder) {
  driver.onDialog([&](QDialog& dialog) { WindowDriver::pickFile(dialog, folder); });
  driver.click("chooseSources");
}

TEST(SourcePane, AsksWhereTheSourcesAreAndShowsTheFirstFindingsLine) {
  const WindowDriver driver(fakeInstallation(), {fixture("sites/loader.ovl")});
  EXPECT_THAT(driver.figure("sourceRemark").toStdString(), HasSubstr("train.py is not under"));
  chooseSources(driver, fixture("sites"));
  EXPECT_EQ(driver.find<QTableView>("source").currentIndex().row() + 1, 19);
  EXPECT_TRUE(driver.find("openInEditor").isEnabled());
}

TEST(SourcePane, SaysThatAFileHasChanged) {
  const WindowDriver driver(fakeInstallation(), {fixture("sites/loader.ovl")});
  replaceFile(driver.scratch("train.py"), "# New\n" + contentsOf(fixture("sites/train.py")));
  chooseSources(driver, driver.scratch("train.py").parent_path());
  EXPECT_THAT(driver.figure("sourceRemark").toStdString(), HasSubstr("has changed since the recording"));
}

TEST(ByCode, ListsTheCostliestLineFirstAndTurnsTopDown) {
  const WindowDriver driver(fakeInstallation(), {fixture("sites/logging.ovl")});
  driver.showTab("tables", "By code");
  const auto first = [&] {
    return driver.find<QTreeWidget>("breakdown").topLevelItem(0)->text(0).toStdString();
  };
  EXPECT_THAT(first(), testing::StartsWith("train.py:31"));
  driver.choose("order", "Top-down");
  EXPECT_THAT(first(), testing::StartsWith("train.py:70 → "));
}

TEST(Search, CountsItsMatches) {
  const WindowDriver driver(fakeInstallation(), {fixture("sites/logging.ovl")});
  driver.choose("part", "Whole run");
  driver.type("search", "Memcpy DtoH");
  EXPECT_EQ(driver.figure("matches"), "13 matches");
}

TEST(Tabs, AreNamedByFileInTheOrderGiven) {
  const WindowDriver driver(fakeInstallation(), {fixture("sites/gil.ovl"), fixture("sites/chain.ovl"),
                                                 fixture("sites/loader.ovl")});
  const auto& tabs = driver.find<QTabWidget>("captures");
  EXPECT_THAT(tabs.tabText(0).toStdString(), HasSubstr("gil"));
  EXPECT_THAT(tabs.tabText(1).toStdString(), HasSubstr("chain"));
  EXPECT_THAT(tabs.tabText(2).toStdString(), HasSubstr("loader"));
}

}  // namespace
}  // namespace overlapse::test
