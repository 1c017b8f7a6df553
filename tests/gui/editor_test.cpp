#include <QAbstractItemModelTester>
#include <QtWidgets>

#include "app/gui/window/preferences.h"
#include "tests/gui/window_driver.h"

namespace overlapse::test {
namespace {

using testing::HasSubstr;

/// The window hands its scenario over when it closes.
Scenario scenarioOnClosing(const WindowDriver& driver) {
  driver.window().close();
  return gui::preferences::scenario().value();
}

TEST(Editor, ChecksAsOneTypes) {
  const WindowDriver driver(fakeInstallation());
  driver.type("kernels.elements", "1,000");
  EXPECT_THAT(driver.notices("problem"), HasSubstr("elements = 1,000, but a comma"));
  EXPECT_TRUE(driver.find("kernels.elements").property("invalid").toBool());
  driver.click("runButton");
  EXPECT_EQ(driver.tabCount(), 0);

  driver.type("kernels.elements", "1000");
  EXPECT_EQ(driver.notices("problem"), "");
  driver.showTab("editorTabs", "Steps");
  driver.type("steps.1.shared", "200 KiB");
  EXPECT_THAT(driver.notices("problem"), HasSubstr("Step 1: shared = 200 KiB, but this GPU allows 96 KiB"));
  EXPECT_TRUE(driver.find("steps.1.shared").property("invalid").toBool());
}

TEST(Editor, ATypoStaysMarkedAndNoPartOfItIsTaken) {
  const WindowDriver driver(fakeInstallation());
  driver.type("kernels.iterations", "128x");
  driver.type("streams.count", "3");
  EXPECT_THAT(driver.notices("problem"), HasSubstr("iterations = 128x"));
  driver.type("streams.count", "2");
  driver.choose("presets", "Kernels that fill");
  EXPECT_EQ(driver.notices("problem"), "");
  driver.type("kernels.iterations", "128x");
  EXPECT_EQ(scenarioOnClosing(driver), preset("fill-the-gpu").scenario);
}

TEST(Editor, ADeviceThatIsNotThereIsAProblemOfItsField) {
  const WindowDriver driver(fakeInstallation());
  driver.showTab("editorTabs", "Settings");
  driver.type("device", "7");
  EXPECT_THAT(driver.notices("problem"), HasSubstr("device = 7"));
  driver.type("device", "0");
  EXPECT_EQ(driver.notices("problem") + driver.notices("notices"), "");
}

TEST(Editor, TheStepTableAddsMovesAndRemoves) {
  const WindowDriver driver(fakeInstallation());
  driver.showTab("editorTabs", "Steps");
  const QAbstractItemModelTester tester(driver.find<QTableView>("steps").model(),
                                        QAbstractItemModelTester::FailureReportingMode::Fatal);
  driver.trigger("add-memset");
  driver.type("steps.2.size", "2 MiB");
  driver.choose("steps.2.on", "2");
  driver.click("stepUpButton");
  driver.click("stepCopyButton");
  driver.click("stepDownButton");
  driver.trigger("add-sync-device");
  driver.click("stepRemoveButton");

  const Step memset{step::Memset{2 * kMiB}, {Target::Kind::Stream, 2}};
  EXPECT_THAT(scenarioOnClosing(driver).steps,
              testing::ElementsAre(memset, preset("fill-the-gpu").scenario.steps[0], memset));
}

TEST(Editor, PickingAPresetCanBeUndone) {
  const WindowDriver driver(fakeInstallation());
  driver.type("streams.count", "12");
  driver.choose("presets", "Copy and compute");
  EXPECT_EQ(driver.find<QSpinBox>("streams.rounds").value(), 10);
  driver.find("streams.rounds").setFocus();
  QTest::keySequence(&driver.find("streams.rounds"), QKeySequence::Undo);
  EXPECT_EQ(scenarioOnClosing(driver), preset("fill-the-gpu", {"streams.count=12"}).scenario);
}

TEST(Editor, ShowingAScenarioInEveryViewDoesNotChangeIt) {
  const WindowDriver driver(fakeInstallation(), {fixture("v1/every-step.toml")});
  driver.showTab("editorTabs", "Settings");
  driver.showTab("editorTabs", "Steps");
  for (int row = 0; row < 17; ++row) driver.find<QTableView>("steps").selectRow(row);
  driver.onDialog([&](QDialog& dialog) { WindowDriver::pickFile(dialog, driver.scratch("saved.toml")); });
  driver.click("saveScenarioButton");
  EXPECT_EQ(loadScenario(driver.scratch("saved.toml")).scenario,
            loadScenario(fixture("v1/every-step.toml")).scenario);
}

}  // namespace
}  // namespace overlapse::test
