#include <iostream>

#include <QApplication>
#include <QCommandLineParser>
#include <QMessageBox>
#include <QScreen>

#include "app/gui/export/picture.h"
#include "app/gui/export/plots_picture.h"
#include "app/gui/support/theme.h"
#include "app/gui/support/widgets.h"
#include "app/gui/window/main_window.h"
#include "app/gui/window/preferences.h"
#include "core/base/system.h"
#include "core/base/version.h"
#include "core/import/open.h"
#include "core/scenario/settings.h"

namespace overlapse::gui {
namespace {

void describeArguments(QCommandLineParser& parser) {
  parser.setApplicationDescription("Shows whether CUDA work overlaps, by running it on your GPU.");
  parser.addPositionalArgument(
      "FILE", "Captures, traces or a scenario to open. Two files or two folders are compared.", "[FILE...]");
  parser.addOptions({
      {"export", "Write FILE's timeline, or a sweep's plots, as .png or .pdf, with no window and no display.",
       "OUT"},
      {"size", "Of the picture: 1600x900, or a width alone (1600 by default).", "WxH"},
      {"range", "Draw the operations issued inside the NVTX ranges of this name.", "NAME"},
      {"point", "Draw the timeline of this point of a sweep.", "N"},
      {"plot", "Draw this plot, or all.", "NAME"},
      {"theme", "light or dark.", "NAME"},
      {{"h", "help"}, "Print this help."},
      {"version", "Print the version."},
  });
}

std::optional<Theme> themeOf(const QCommandLineParser& parser) {
  if (!parser.isSet("theme")) return std::nullopt;
  const std::string word = parser.value("theme").toStdString();
  if (const auto theme = fromSpelling<Theme>(word)) return theme;
  throw InputError(unknownWord("theme", word, kSpellings<Theme>));
}

std::optional<std::size_t> pointNumberOf(const QCommandLineParser& parser) {
  if (!parser.isSet("point")) return std::nullopt;
  bool valid = false;
  const std::size_t number = parser.value("point").toUInt(&valid);
  if (!valid) throw InputError("--point takes a point's number, from 1.");
  return number;
}

void exportComparison(const Both<fs::path>& paths, const CompareOptions& what, const PictureOptions& options,
                      const fs::path& output) {
  requireApart(paths[1], output);
  if (fs::is_directory(paths[0])) {
    prepareExport(scoreboardOf(paths, [](const fs::path& path) { return openCapture(path); }), options,
                  output)({});
    return;
  }
  const auto open = [&](std::size_t side) {
    return std::make_shared<const Capture>(openCapture(paths.at(side)));
  };
  prepareExport(std::make_shared<const Comparison>(compareCaptures({open(0), open(1)}, what)), {}, options,
                output)({});
}

void exportWithoutWindow(const QCommandLineParser& parser) {
  if (const auto count = parser.positionalArguments().size(); count != 1 && count != 2) {
    throw InputError(
        "--export takes one capture, or two to compare: overlapse-gui FILE [FILE] --export OUT.png");
  }
  const fs::path input = pathOf(parser.positionalArguments().first());
  const fs::path output = pathOf(parser.value("export"));
  if (const std::string ending = lowerCase(output.extension().string());
      ending != ".png" && ending != ".pdf") {
    throw InputError("--export writes .png or .pdf. `overlapse export` writes the other formats.");
  }
  PictureOptions options{.theme = themeOf(parser).value_or(Theme::Light)};
  if (parser.isSet("size")) parsePictureSize(parser.value("size"), options);
  requireApart(input, output);
  requireWritable(output);

  const auto given = [&](const char* flag) {
    return parser.isSet(flag) ? std::optional(parser.value(flag).toStdString()) : std::nullopt;
  };
  const auto range = given("range");
  const auto number = pointNumberOf(parser);
  if (parser.isSet("plot") && (range || number)) {
    throw InputError("--plot is about the whole capture. Leave out --point and --range.");
  }
  if (parser.positionalArguments().size() == 2) {
    if (parser.isSet("plot")) throw InputError("--plot is for one capture. Leave it out.");
    exportComparison({input, pathOf(parser.positionalArguments().last())}, {range, number}, options, output);
    return;
  }
  const Capture whole = openCapture(input);
  const bool traced = std::ranges::any_of(whole.runs, [](const Run& run) { return run.trace != nullptr; });
  if (parser.isSet("plot") || (whole.scenario && (whole.isSweep() || !traced) && !range && !number)) {
    Answer answer = answerOf(whole);
    choosePlot(answer, given("plot"));
    PlotsPicture(whole, answer, options).write(output);
    return;
  }
  const Capture capture = pointOf(whole, pointNumbered(whole, number));
  exportPicture(capture, reportOn(capture, judgedPart(capture, range)), options, output);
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
  applyTheme(themeOf(parser).value_or(preferences::theme().value_or(currentTheme())));
  std::optional<MainWindow> window;
  try {
    window.emplace(Installation::current(), parser.positionalArguments());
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
    arguments.append(QString::fromLocal8Bit(argument));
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
  } else if (parser.isSet("size") || parser.isSet("range") || parser.isSet("point") || parser.isSet("plot")) {
    throw InputError("--size, --range, --point and --plot go with --export.");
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
    return overlapse::gui::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(overlapse::exitStatusOf(error));
  }
}
