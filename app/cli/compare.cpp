#include <future>

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/import/open.h"
#include "core/output/comparison_output.h"
#include "core/output/html/html_report.h"

namespace overlapse::cli {
namespace {

std::string endingOf(const ComparisonOptions& options) {
  return lowerCase(fs::path(options.output.value_or("")).extension().string());
}

void requireSound(const ComparisonOptions& options, bool folders) {
  if (options.failOver && !(*options.failOver >= 0)) {
    throw InputError("--fail-over takes a percentage of 0 or more.");
  }
  if (folders != fs::is_directory(options.b)) {
    throw InputError("Compare two files or two folders, not one of each.");
  }
  if (folders && (options.range || options.point)) {
    throw InputError("--range and --point are for two files. Leave them out.");
  }
  if (!options.output) return;
  if (std::ranges::count(spellings(".csv", ".html", ".png", ".pdf"), endingOf(options)) == 0) {
    throw InputError(
        fmt::format("Cannot tell a format from {}. End it in .csv, .html, .png or .pdf.", *options.output));
  }
  requireApart(options.a, *options.output);
  requireApart(options.b, *options.output);
  requireWritable(*options.output);
}

bool fails(const ComparisonOptions& options, const SpeedVerdict& verdict, const std::string& name) {
  if (!options.failOver || !verdict.exceeds(*options.failOver)) return false;
  tell(fmt::format("{} takes {:.1f}% longer, which is over {}%.", printable(name),
                   (*verdict.factor - 1) * 100, *options.failOver));
  return true;
}

bool compareFiles(const Context& context, const ComparisonOptions& options) {
  auto b = std::async(std::launch::async, [&] {
    return std::make_shared<const Capture>(openCapture(options.b, {context.watch.stop}));
  });
  const auto a = std::make_shared<const Capture>(openCapture(options.a, context.watch));
  const Comparison comparison = compareCaptures({a, b.get()}, {options.range, options.point}, context.watch);
  print(options.json ? comparisonJson(comparison) : comparisonText(comparison));
  if (endingOf(options) == ".csv") replaceFile(*options.output, comparisonCsv(comparison));
  if (endingOf(options) == ".html") replaceFile(*options.output, htmlReport(comparison));
  if (options.failOver && !comparison.verdict.factor) {
    throw InputError("--fail-over needs a time from both files, and there is none.");
  }
  return fails(options, comparison.verdict, "B");
}

bool compareFolders(const Context& context, const ComparisonOptions& options) {
  const Scoreboard board = scoreboardOf(
      {options.a, options.b}, [](const fs::path& path) { return openCapture(path); }, context.watch);
  print(options.json ? scoreboardJson(board) : scoreboardText(board));
  if (endingOf(options) == ".csv") replaceFile(*options.output, scoreboardCsv(board));
  if (endingOf(options) == ".html") replaceFile(*options.output, htmlReport(board));
  if (options.failOver && std::ranges::none_of(board.entries, [](const auto& entry) {
        return entry.verdict.factor.has_value();
      })) {
    throw InputError("--fail-over needs a scenario that both folders have timed, and there is none.");
  }
  return std::ranges::count_if(
             board.entries, [&](const auto& entry) { return fails(options, entry.verdict, entry.name); }) > 0;
}

}  // namespace

ExitStatus compare(const Context& context, const ComparisonOptions& options) {
  const bool folders = fs::is_directory(options.a);
  requireSound(options, folders);
  const bool exceeded = (folders ? compareFolders : compareFiles)(context, options);
  if (endingOf(options) == ".png" || endingOf(options) == ".pdf") {
    const ExitStatus drawn =
        exportPicture(context, {.output = *options.output, .range = options.range, .point = options.point},
                      {options.a, options.b});
    if (drawn != ExitStatus::Done) return drawn;
  }
  return exceeded ? ExitStatus::Exceeded : ExitStatus::Done;
}

}  // namespace overlapse::cli
