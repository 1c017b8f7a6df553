#include <iostream>

#include <QApplication>
#include <QCommandLineParser>
#include <QMessageBox>
#include <QScreen>

#include "app/gui/export/capture_export.h"
#include "app/gui/export/comparison_export.h"
#include "app/gui/support/theme.h"
#include "app/gui/support/widgets.h"
#include "app/gui/window/main_window.h"
#include "app/gui/window/preferences.h"
#include "core/base/signals.h"
#include "core/base/system.h"
#include "core/base/version.h"
#include "core/commands/export_options.h"

namespace overlapse::gui {
namespace {

void describeArguments(QCommandLineParser& parser) {
  parser.setApplicationDescription("Shows whether CUDA work overlaps, by running it on your GPU.");
  parser.addPositionalArgument(
      "FILE", "Captures, traces, a job's folder or a scenario. Two files or two folders are compared.",
      "[FILE...]");
  parser.addOptions({
      {"export", "Write FILE's timeline, or a sweep's plots, as .png or .pdf, with no window and no display.",
       "OUT"},
      {"size", "Of the picture: 1600x900, or a width alone (1600 by default).", "WxH"},
      {"range", "Draw the operations issued inside the NVTX ranges of this name.", "NAME"},
      {"steps", "Draw a program's steady steps."},
      {"loop", "Draw the steady steps of this loop.", "LOOP"},
      {"work", "Draw a program without steady steps from its first operation to its last."},
      {"whole", "Compare two whole runs, and not their steady steps."},
      {"job", "Open the files as the ranks of one job, or compare two folders as two jobs."},
      {"from", "Open only what comes this many seconds after the start, or later.", "SECONDS"},
      {"to", "Open only what comes before that.", "SECONDS"},
      {"point", "Draw the timeline of this point of a sweep.", "N"},
      {"plot", "Draw this plot, or all.", "NAME"},
      {"theme", "light or dark.", "NAME"},
      {{"h", "help"}, "Print this help."},
      {"version", "Print the version."},
  });
}

std::optional<std::string> valueOf(const QCommandLineParser& parser, const char* flag) {
  return parser.isSet(flag) ? std::optional(pathOf(parser.value(flag)).string()) : std::nullopt;
}

std::optional<std::size_t> pointNumberOf(const QCommandLineParser& parser) {
  if (!parser.isSet("point")) return std::nullopt;
  bool valid = false;
  const std::size_t number = parser.value("point").toUInt(&valid);
  if (!valid) throw InputError("--point takes a point's number, from 1.");
  return number;
}

FilesToOpen filesOf(const QCommandLineParser& parser) {
  FilesToOpen files{parser.positionalArguments(), parser.isSet("job")};
  if (const auto from = valueOf(parser, "from")) files.stretch.from = parseSeconds("--from", *from);
  if (const auto to = valueOf(parser, "to")) files.stretch.to = parseSeconds("--to", *to);
  return files;
}

void exportWithoutWindow(const QCommandLineParser& parser) {
  const FilesToOpen files = filesOf(parser);
  if (files.paths.isEmpty() || (files.paths.size() > 2 && !files.asJob)) {
    throw InputError(
        "--export takes one capture, or two to compare: overlapse-gui FILE [FILE] --export OUT.png");
  }
  Paths paths;
  std::ranges::transform(files.paths, std::back_inserter(paths), pathOf);
  const ExportOptions options{.files = paths,
                              .output = pathOf(parser.value("export")).string(),
                              .selection = {.range = valueOf(parser, "range"),
                                            .steps = parser.isSet("steps"),
                                            .loop = valueOf(parser, "loop"),
                                            .work = parser.isSet("work"),
                                            .whole = parser.isSet("whole"),
                                            .from = files.stretch.from,
                                            .to = files.stretch.to,
                                            .point = pointNumberOf(parser)},
                              .plot = valueOf(parser, "plot"),
                              .size = valueOf(parser, "size"),
                              .theme = valueOf(parser, "theme")};
  formatOf(options.output, {FileFormat::Png, FileFormat::Pdf});
  if (!files.areCompared()) {
    prepareExport(resolveExport(options))({});
    return;
  }
  if (options.plot) throw InputError("--plot is for one capture. Leave it out.");
  checkExport(options);
  const auto compare = files.asJob ? compareJobs : comparePaths;
  prepareExport(compare({paths[0], paths[1]}, {options.selection}, {}), {}, pictureOptionsOf(options),
                options.output)({});
}

/// Qt would abort instead.
void requireDisplay() {
  for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
    if (!qEnvironmentVariableIsEmpty(variable)) return;
  }
  throw InputError(
      "There is no display for the window. Use `overlapse run` here and open the capture elsewhere, or "
      "--export OUT.png.");
}

int showWindow(const QCommandLineParser& parser) {
  const auto theme = valueOf(parser, "theme");
  applyTheme(theme ? themeNamed(*theme) : preferences::theme().value_or(currentTheme()));
  const FilesToOpen files = filesOf(parser);
  if (files.areCompared() && files.stretch.narrows()) {
    throw InputError("--from and --to are for one capture or job. `overlapse compare` takes them for two.");
  }
  std::optional<MainWindow> window;
  try {
    window.emplace(Installation::current(), files);
  } catch (const InputError& error) {
    // Explorer starts a program from inside a zip without its neighbours, and shows no standard error.
    if (kOnWindows) QMessageBox::critical(nullptr, "Overlapse", plainTip(qt(error.what())));
    throw;
  }
  // As large as the screen, it would leave no room for its frame.
  const QSize spare = window->screen()->availableSize() - window->size();
  if (spare.isEmpty()) window->setWindowState(window->windowState() | Qt::WindowMaximized);
  window->show();
  return QApplication::exec();
}

int dispatch(int argc, char** argv) {
  // The arguments decide whether a display is needed, so they are read before Qt looks for one.
  QStringList arguments;
  for (const char* argument : std::span(argv, static_cast<std::size_t>(argc))) {
    arguments.append(textOf(argument));
  }
  QCommandLineParser parser;
  describeArguments(parser);
  if (!parser.parse(arguments)) {
    throw InputError(parser.errorText().toStdString() + " --help lists the options.");
  }

  const bool windowless = parser.isSet("export") || parser.isSet("help") || parser.isSet("version");
  if (windowless) {
    if (!kOnWindows) qputenv("QT_QPA_PLATFORM", "offscreen");  // There it would have no fonts.
    qputenv("QT_QPA_PLATFORMTHEME", "");
    qputenv("QT_LOGGING_RULES", "default.warning=false");  // A server has no XDG_RUNTIME_DIR, and Qt says so.
  } else if (parser.isSet("size") || parser.isSet("range") || parser.isSet("steps") || parser.isSet("loop") ||
             parser.isSet("work") || parser.isSet("whole") || parser.isSet("point") || parser.isSet("plot")) {
    throw InputError("--size, --range, --steps, --whole, --point and --plot go with --export.");
  }
  if (!kOnWindows) requireDisplay();
  int programOnly = 1;
  const QApplication application(programOnly, argv);
  QApplication::setDesktopFileName("overlapse");
  // For Wine, whose fonts of these names are aliases that Qt does not follow.
  QFont::insertSubstitution("MS Shell Dlg", "Liberation Sans");
  QFont::insertSubstitution("Courier New", "Liberation Mono");

  if (parser.isSet("help")) {
    std::cout << parser.helpText().toStdString();
  } else if (parser.isSet("version")) {
    std::cout << "Overlapse " << version() << '\n';
  } else if (windowless) {
    exportWithoutWindow(parser);
  } else {
    return showWindow(parser);
  }
  return 0;
}

}  // namespace
}  // namespace overlapse::gui

int main(int argc, char** argv) {
  try {
    overlapse::reportFailedWrites();
    overlapse::endOnSignal();
    return overlapse::gui::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << overlapse::printableLines(overlapse::messageOf(error)) << '\n';
    return static_cast<int>(overlapse::exitStatusOf(error));
  }
}
