#include "app/gui/support/external_editor.h"

#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>

#include "app/gui/support/widgets.h"
#include "core/base/error.h"

// The system's own program for a file is of no use: for a .py file on Windows, that runs it.
namespace overlapse::gui {
namespace {

QStringList editorCommand() {
  if (const QString chosen = qEnvironmentVariable("OVERLAPSE_EDITOR"); !chosen.trimmed().isEmpty()) {
    return QProcess::splitCommand(chosen.contains("{file}") ? chosen : chosen + " {file}");
  }
  for (const char* known :
       {"code --goto {file}:{line}", "codium --goto {file}:{line}", "zed {file}:{line}", "subl {file}:{line}",
        "pycharm --line {line} {file}", "clion --line {line} {file}", "kate --line {line} {file}",
        "gedit +{line} {file}", "gnome-text-editor {file}", "gvim +{line} {file}", "notepad {file}"}) {
    QStringList command = QProcess::splitCommand(QString(known));
    command.front() = QStandardPaths::findExecutable(command.front());
    // Windows starts a script through its shell, which would take a file's name apart.
    if (!command.front().isEmpty() && !command.front().endsWith(".cmd", Qt::CaseInsensitive)) return command;
  }
  return {};
}

}  // namespace

void openInEditor(const std::filesystem::path& file, std::uint32_t line) {
  QStringList command = editorCommand();
  for (QString& word : command) {
    word.replace("{line}", QString::number(line))
        .replace("{file}", QFileInfo(textOf(file)).absoluteFilePath());
  }
  if (command.isEmpty() || !QProcess::startDetached(command.front(), command.mid(1))) {
    throw InputError(
        "No editor could be started. Set OVERLAPSE_EDITOR to its command, such as: code --goto "
        "{file}:{line}");
  }
}

}  // namespace overlapse::gui
