#include "core/commands/comparing.h"

#include <future>

#include <fmt/core.h>

#include "core/import/open.h"
#include "core/output/comparison_output.h"
#include "core/output/html/html_report.h"

namespace overlapse {

bool areFolders(const Both<fs::path>& paths) {
  const auto isFolder = [](const fs::path& path) {
    std::error_code error;
    const auto status = fs::status(path, error);
    if (error) throw InputError(fmt::format("Cannot open {}: {}.", path.string(), error.message()));
    return fs::is_directory(status);
  };
  const bool folders = isFolder(paths[0]);
  if (folders != isFolder(paths[1])) throw InputError("Compare two files or two folders, not one of each.");
  return folders;
}

Compared comparePaths(const Both<fs::path>& paths, const CompareOptions& options, const Watch& watch) {
  if (areFolders(paths)) {
    if (options.scope.narrows() || options.point) {
      throw InputError("--range, --steps and --point are for two files. Leave them out.");
    }
    return scoreboardOf(paths, [](const fs::path& path) { return openCapture(path); }, watch);
  }
  auto b = std::async(std::launch::async,
                      [&] { return std::make_shared<const Capture>(openCapture(paths[1], {watch.stop})); });
  const auto a = std::make_shared<const Capture>(openCapture(paths[0], watch));
  return std::make_shared<const Comparison>(compareCaptures({a, b.get()}, options, watch));
}

FileFormat comparisonFormatOf(const fs::path& output) {
  return formatOf(output, {FileFormat::Csv, FileFormat::Html, FileFormat::Png, FileFormat::Pdf});
}

void writeComparison(const Compared& compared, const fs::path& output, Theme theme) {
  const bool table = formatOf(output, {FileFormat::Csv, FileFormat::Html}) == FileFormat::Csv;
  if (const auto* board = std::get_if<Scoreboard>(&compared)) {
    replaceFile(output, table ? scoreboardCsv(*board) : htmlReport(*board, theme));
    return;
  }
  const Comparison& comparison = *std::get<std::shared_ptr<const Comparison>>(compared);
  replaceFile(output, table ? comparisonCsv(comparison) : htmlReport(comparison, theme));
}

}  // namespace overlapse
