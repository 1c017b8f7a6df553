#include "app/gui/window/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QSplitter>
#include <QStatusBar>
#include <QToolBar>

#include "app/gui/support/activity_bar.h"
#include "app/gui/support/theme.h"
#include "app/gui/support/widgets.h"
#include "app/gui/window/help.h"
#include "app/gui/window/preferences.h"
#include "core/analysis/headline.h"

namespace overlapse::gui {
namespace {

constexpr int kMessageMilliseconds = 8000;

QStringList localFiles(const QMimeData& data) {
  QStringList files;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) files.append(url.toLocalFile());
  }
  return files;
}

bool confirmStopping(QWidget* window) {
  QMessageBox box(QMessageBox::NoIcon, "Overlapse",
                  "A run is in progress. Closing drops what it has recorded.", QMessageBox::Cancel, window);
  const QAbstractButton* stop = box.addButton("Stop it and close", QMessageBox::DestructiveRole);
  box.exec();
  return box.clickedButton() == stop;
}

}  // namespace

MainWindow::MainWindow(const Installation& installation, const QStringList& files)
    : MainWindow(installation, loadPresets(installation.presets), files) {}

MainWindow::MainWindow(const Installation& installation, std::vector<Preset> presets,
                       const QStringList& files)
    : recordings_(installation.recordings),
      ownScenarios_(installation.ownScenarios),
      firstPreset_(presets.empty() ? "" : presets.front().name),
      scenario_(
          preferences::scenario().value_or(presets.empty() ? Scenario() : presets.front().file.scenario),
          monitor_),
      gpu_(installation, scenario_, monitor_),
      notices_(new NoticeBar("notices", {8, 8, 8, 6}, NoticeBar::Dismissal::Allowed)),
      gpuLabel_(plainLabel({}, "quiet")),
      captureLabel_(plainLabel({}, "quiet")) {
  setWindowTitle("Overlapse");
  setWindowIcon(QIcon(":/icons/overlapse.png"));
  setAcceptDrops(true);
  makeActions();
  tabs_ = new CaptureTabs(monitor_, welcomePage({action("run"), action("recording"), action("open")}));
  files_ = new FileCommands(*tabs_, scenario_, monitor_);
  editor_ = new ScenarioPanel(scenario_, std::move(presets), installation.ownScenarios,
                              {action("openScenario"), action("saveScenario")});
  code_ = new CodePanel(scenario_, monitor_);
  makeMenus();
  makeBars();

  auto* right = new QWidget;
  auto* column = boxOf<QVBoxLayout>(right);
  column->addWidget(notices_);
  column->addWidget(tabs_, 1);
  auto* splitter = new QSplitter;
  splitter->setHandleWidth(1);
  splitter->addWidget(editor_);
  splitter->addWidget(code_);
  splitter->addWidget(right);
  splitter->setCollapsible(1, false);
  splitter->setCollapsible(2, false);
  splitter->setStretchFactor(2, 1);
  splitter->setSizes({300, 480, 980});
  code_->hide();
  setCentralWidget(splitter);
  if (!restoreGeometry(preferences::geometry())) {
    resize(QSize(1440, 860).boundedTo(screen()->availableSize()));
  }

  connect(&monitor_, &JobMonitor::failed, this,
          [this](const QString& message) { notices_->add({Severity::Failure, message.toStdString()}); });
  connect(files_, &FileCommands::wrote, this,
          [this](const QString& path) { statusBar()->showMessage("Wrote " + path, kMessageMilliseconds); });
  connect(files_, &FileCommands::wrote, &editor_->chooser(), &PresetChooser::reload);
  connect(code_, &CodePanel::saveRequested, files_, &FileCommands::saveCode);
  connect(tabs_, &CaptureTabs::currentCaptureChanged, this, &MainWindow::updateActions);
  connect(&gpu_, &GpuLink::runningChanged, this, &MainWindow::updateActions);
  connect(&gpu_, &GpuLink::captured, this, [this](const OpenedCapture& capture) { tabs_->add(capture, {}); });
  connect(&gpu_, &GpuLink::probed, this, [this, hasFiles = !files.isEmpty()] {
    updateGpuLabel();
    if (!gpu_.machine() && !hasFiles && tabs_->current() == nullptr) showRecording();
  });
  connect(&editor_->chooser(), &PresetChooser::presetChosen, this, [this] {
    if (!gpu_.missing().isEmpty()) showRecording();
  });
  updateActions();
  for (const QString& file : files) files_->open(file);
}

// Widgets and commands refer to the members, so they go first, and without a word to this window.
MainWindow::~MainWindow() {
  tabs_->disconnect();
  gpu_.disconnect();
  delete files_;
  delete takeCentralWidget();
  delete statusBar();
}

QAction* MainWindow::makeAction(const char* name, const QString& text, const QKeySequence& keys,
                                const std::function<void()>& act) {
  auto* made = new QAction(text, this);
  made->setObjectName(name);
  made->setShortcut(keys);
  setTip(made, QString(text).remove("…"));
  connect(made, &QAction::triggered, this, act);
  addAction(made);
  return made;
}

QAction* MainWindow::action(const char* name) const {
  return findChild<QAction*>(name, Qt::FindDirectChildrenOnly);
}

void MainWindow::makeActions() {
  const auto withIcon = [](QAction* made, Glyph glyph, const QString& word) {
    made->setIcon(iconOf(glyph));
    made->setIconText(word);
    made->setIconVisibleInMenu(false);
  };
  withIcon(makeAction("run", "Run", Qt::Key_F5,
                      [this] {
                        notices_->setNotes({});
                        gpu_.run();
                      }),
           Glyph::Run, "Run");
  withIcon(makeAction("cancel", "Cancel the run", Qt::SHIFT | Qt::Key_F5, [this] { gpu_.cancel(); }),
           Glyph::Stop, "Cancel");
  withIcon(makeAction("open", "Open…", QKeySequence::Open, [this] { files_->askToOpen(kAnyFiles); }),
           Glyph::Open, "Open");
  withIcon(makeAction("save", "Save the capture…", QKeySequence::Save, [this] { files_->saveCapture(); }),
           Glyph::Save, "Save");
  withIcon(
      makeAction("export", "Export…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, [this] { files_->exportCapture(); }),
      Glyph::Export, "Export");
  withIcon(makeAction("openScenario", "Open a scenario…", {}, [this] { files_->askToOpen(kScenarioFiles); }),
           Glyph::Open, "Open a scenario");
  withIcon(makeAction("saveScenario", "Save the scenario…", Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                      [this] { files_->saveScenario(); }),
           Glyph::Save, "Save the scenario");
  withIcon(makeAction("showCode", "Show the CUDA code", Qt::CTRL | Qt::Key_U,
                      [this] { code_->setVisible(action("showCode")->isChecked()); }),
           Glyph::Code, "Code");
  action("showCode")->setCheckable(true);
  makeAction("keepScenario", "Add to my scenarios…", {}, [this] { files_->saveScenario(ownScenarios_); });
  makeAction("recording", "Show a recording", {}, [this] { showRecording(); });
  makeAction("editScenario", "Edit this capture's scenario", {}, [this] { files_->editScenarioOfCapture(); });
  makeAction("closeTab", "Close the tab", Qt::CTRL | Qt::Key_W,
             [this] { emit tabs_->closeRequested(tabs_->current()); });
  makeAction("quit", "Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });
  makeAction("find", "Search names", QKeySequence::Find, [this] { tabs_->current()->focusSearch(); });
  makeAction("nextTab", "Next tab", Qt::CTRL | Qt::Key_PageDown, [this] { tabs_->step(1); });
  makeAction("previousTab", "Previous tab", Qt::CTRL | Qt::Key_PageUp, [this] { tabs_->step(-1); });
  makeAction("keys", "Mouse and keys", Qt::Key_F1, [this] { showKeys(this); });
  makeAction("about", "About Overlapse", {}, [this] { showAbout(this); });
  QAction* dark = makeAction("dark", "Dark theme", {}, [this] {
    applyTheme(action("dark")->isChecked() ? Theme::Dark : Theme::Light);
    preferences::setTheme(currentTheme());
  });
  dark->setCheckable(true);
  dark->setChecked(currentTheme() == Theme::Dark);
}

void MainWindow::makeMenus() {
  const auto fill = [this](QMenu* menu, std::initializer_list<const char*> names) {
    for (const char* name : names) menu->addAction(name == nullptr ? menu->addSeparator() : action(name));
    return menu;
  };
  QMenu* file = fill(menuBar()->addMenu("&File"), {"open"});
  QMenu* recent = file->addMenu("Open recent");
  recent->setObjectName("recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : preferences::recentFiles()) {
      recent->addAction(withoutMnemonics(path), this, [this, path] { files_->open(path); });
    }
    const bool none = recent->isEmpty();
    recent->addSeparator();
    recent->addAction(none ? "No files yet" : "Clear this list", this, preferences::clearRecentFiles)
        ->setEnabled(!none);
  });
  fill(file, {nullptr, "save", "export", nullptr, "closeTab", "quit"});

  QMenu* scenario = fill(menuBar()->addMenu("&Scenario"), {"run", "cancel", nullptr});
  scenario->addAction(scenario_.history().createUndoAction(scenario));
  scenario->actions().last()->setShortcut(QKeySequence::Undo);
  scenario->addAction(scenario_.history().createRedoAction(scenario));
  scenario->actions().last()->setShortcuts(QKeySequence::Redo);
  fill(scenario, {nullptr, "openScenario", "saveScenario", "keepScenario", nullptr, "showCode",
                  "editScenario", "recording"});
  fill(menuBar()->addMenu("&View"), {"find", "nextTab", "previousTab", nullptr, "dark"});
  fill(menuBar()->addMenu("&Help"), {"keys", "about"});
}

void MainWindow::makeBars() {
  QToolBar* bar = addToolBar("Main");
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  bar->setContextMenuPolicy(Qt::PreventContextMenu);
  bar->toggleViewAction()->setVisible(false);
  for (const char* name : {"run", "cancel", "showCode", "open", "save", "export"}) {
    if (name == std::string_view("open")) bar->addSeparator();
    QToolButton* button = buttonFor(action(name), Qt::ToolButtonTextBesideIcon);
    if (name == std::string_view("run")) button->setProperty("role", "primary");
    bar->addWidget(button);
  }
  gpuLabel_->setObjectName("gpu");
  gpuLabel_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  gpuLabel_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* rest = new QWidget;
  rest->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  auto* row = boxOf<QHBoxLayout>(rest, {12, 0, 4, 0});
  row->addWidget(new ActivityBar(monitor_));
  row->addWidget(gpuLabel_, 1);
  bar->addWidget(rest);

  captureLabel_->setContentsMargins(10, 0, 0, 0);
  captureLabel_->setMinimumWidth(1);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addWidget(captureLabel_, 1);
}

void MainWindow::showRecording() {
  const auto recordingOf = [this](const std::string& preset) { return recordings_ / (preset + ".ovl"); };
  const Preset* preset = editor_->chooser().preset();
  files_->openRecording(textOf(
      recordingOf(preset != nullptr && fs::exists(recordingOf(preset->name)) ? preset->name : firstPreset_)));
}

void MainWindow::updateActions() {
  CaptureView* view = tabs_->current();
  const Capture* capture = view == nullptr ? nullptr : view->capture().get();
  action("run")->setEnabled(!gpu_.running());
  action("cancel")->setEnabled(gpu_.running());
  for (const char* name : {"save", "export", "closeTab", "find", "nextTab", "previousTab"}) {
    action(name)->setEnabled(view != nullptr);
  }
  action("editScenario")->setEnabled(capture != nullptr && capture->scenario);
  QString origin;
  if (capture != nullptr) origin = qt("Recorded on " + printable(platformLabel(capture->platform)) + ". ");
  if (capture != nullptr && capture->scenario) {
    origin += qt(resultsSentence(timingOf(*capture).results));
  }
  captureLabel_->setText(origin);
}

void MainWindow::updateGpuLabel() {
  const auto& machine = gpu_.machine();
  if (!machine) {
    gpuLabel_->setText("No GPU here: captures can be viewed");
    gpuLabel_->setToolTip(plainTip(gpu_.missing()));
    return;
  }
  Platform platform = machine->platform;
  std::erase_if(platform.gpus, [&](const Gpu& gpu) { return gpu.id != machine->capacity.device; });
  gpuLabel_->setText(qt(platformLabel(platform)));
  gpuLabel_->setToolTip("The GPU that Run uses");
  if (machine->cannotTrace) {
    notices_->add({Severity::Warning, "Runs will have no timeline. " + *machine->cannotTrace});
  }
  if (machine->otherProcesses > 0U) {
    notices_->add({Severity::Warning, "Another process is using this GPU, which will disturb measurements."});
  }
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->ignore();
  if (files_->writing()) {
    notices_->add(
        {Severity::Info, "A file is still being written. Let it finish or cancel it, then close again."});
    return;
  }
  if (gpu_.running()) {
    if (!confirmStopping(this)) return;
    gpu_.abandon();  // Or its capture could arrive behind the next question, and go unasked.
  }
  if (!files_->mayDrop(tabs_->views(), [this] { close(); })) return;
  preferences::setScenario(scenario_.scenario());
  preferences::setGeometry(saveGeometry());
  event->accept();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!localFiles(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  for (const QString& file : localFiles(*event->mimeData())) files_->open(file);
}

}  // namespace overlapse::gui
