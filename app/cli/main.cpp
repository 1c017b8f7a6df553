#include <algorithm>
#include <span>

#include <CLI/CLI.hpp>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/terminal.h"
#include "core/base/signals.h"
#include "core/base/units.h"
#include "core/base/version.h"
#include "core/run/recording.h"

namespace overlapse::cli {
namespace {

void addScope(CLI::App& command, Scope& scope) {
  command
      .add_option("--range", scope.range,
                  "Judge the operations issued inside the NVTX ranges of this name, or pattern with * and ?")
      ->type_name("NAME");
  command.add_flag("--steps", scope.steps, "Judge a program's steady steps, without start-up and warm-up");
  const auto addInstant = [&](const char* flag, std::optional<Nanos>& instant, const char* help) {
    command
        .add_option_function<std::string>(
            flag, [flag, &instant](const std::string& text) { instant = parseSeconds(flag, text); }, help)
        ->type_name("S");
  };
  addInstant("--from", scope.from, "Judge only what comes this many seconds after the start, or later");
  addInstant("--to", scope.to, "Judge only what comes before that");
}

void addFiles(CLI::App& command, FileNames& files, const char* help) {
  command.add_option("file", files.all, help)->required();
  command.add_flag("--job", files.asJob,
                   "Open several files as the ranks of one job, as a folder of them is");
}

void addPoint(CLI::App& command, std::optional<std::size_t>& point) {
  const auto take = [&point](const std::string& text) {
    if (text.empty() || text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos) {
      throw CLI::ValidationError("--point", "it must be a point's number, from 1");
    }
    point = parseCount(text);
  };
  command
      .add_option_function<std::string>("--point", take,
                                        "One point of a sweep, as the table of `stats` numbers them")
      ->type_name("N");
}

void addSourceFolder(CLI::App& command, std::optional<std::string>& folder) {
  command
      .add_option("--source", folder, "Where the program's source files are, if not under the current folder")
      ->type_name("FOLDER");
}

CLI::App* addRun(CLI::App& app, RunOptions& options) {
  auto* command =
      app.add_subcommand("run", "Run a scenario on the GPU, save the capture and print its statistics");
  auto* source = command->add_option("scenario", options.source,
                                     "A preset, a .toml file, a capture to run again, or a folder of them");
  command->add_flag("--all", options.all, "Run every preset into the folder given by -o")->excludes(source);
  command
      ->add_option("--set", options.settings,
                   "Change a field, such as streams.count=4 or steps.copy.memory=pageable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command->add_option("--device", options.device, "The CUDA device to run on")->type_name("N");
  command
      ->add_option("-o,--output", options.output,
                   "Where to save; by default a new file here, named after the scenario")
      ->type_name("OUT.ovl");
  command->add_flag("--json", options.json, "Print the statistics as JSON");
  return command;
}

CLI::App* addRecord(CLI::App& app, RecordOptions& options) {
  auto* command = app.add_subcommand(
      "record", "Run any CUDA program under the tracer: record [OPTIONS] -- PROGRAM [ARGUMENTS]");
  command
      ->add_option("-o,--output", options.output,
                   "Where to save, with %r for the rank; by default a new file here, named after the program")
      ->type_name("OUT.ovl");
  auto* delay =
      command
          ->add_option("--delay", options.delay, "Begin to record this many seconds after the program starts")
          ->type_name("S");
  auto* duration = command
                       ->add_option("--duration", options.duration,
                                    "Record for this many seconds; the program then goes on")
                       ->type_name("S");
  command
      ->add_option("--keep", options.keep,
                   "Keep only the last this many seconds. SIGUSR1 saves them while the program goes on")
      ->type_name("S");
  auto* range = command
                    ->add_option("--from-range", options.fromRange,
                                 "Begin to record with an NVTX range of this name, or pattern with * and ?")
                    ->type_name("NAME")
                    ->excludes(delay, duration);
  const CLI::Range fromOne(1U, 1'000'000'000U, "");
  command->add_option("--nth", options.nth, "Begin with the Nth of those ranges, and not the first")
      ->type_name("N")
      ->check(fromOne)
      ->needs(range);
  command->add_option("--count", options.count, "End when this many of those ranges have")
      ->type_name("N")
      ->check(fromOne)
      ->needs(range);
  command
      ->add_flag("--profiler-calls", options.followsProfilerCalls,
                 "Record only between cudaProfilerStart and cudaProfilerStop")
      ->excludes(delay, duration, range);
  auto* light = command->add_flag(
      "--light", options.light, "Record only the GPU's work and NVTX ranges, which slows the program least");
  auto* noStacks = command
                       ->add_flag("--no-stacks", options.noStacks,
                                  "Record calls without their stacks, and do not sample Python")
                       ->excludes(light);
  command
      ->add_flag("--all-calls", options.allCalls,
                 "Also record calls that tell nothing, such as cudaGetDevice")
      ->excludes(light);
  command
      ->add_flag("--with-source", options.storesSources,
                 "Store the text of your own source files in the capture")
      ->excludes(light, noStacks);
  command->add_option("program", options.command, "The program and its arguments, after --");
  return command;
}

CLI::App* addReading(CLI::App& app, const char* name, const char* help, StatsOptions& options) {
  auto* command = app.add_subcommand(name, help);
  addFiles(*command, options.files,
           "A capture, another profiler's trace, or a folder with one for each rank");
  addScope(*command, options.scope);
  command
      ->add_flag("--whole", options.scope.whole,
                 "Print the whole run, in place of its steady steps or a stretch of a long one")
      ->excludes("--steps");
  addPoint(*command, options.point);
  command->add_flag("--json", options.json, "Print JSON");
  return command;
}

CLI::App* addProve(CLI::App& app, ProveOptions& options) {
  auto* command =
      app.add_subcommand("prove", "Edit a scenario as its first finding advises, and measure both versions");
  command->add_option("scenario", options.source, "A preset, a .toml file or a capture of a scenario")
      ->required();
  addPoint(*command, options.point);
  command->add_option("--cause", options.cause, "Fix this finding instead, such as pageable-copy")
      ->type_name("NAME");
  command->add_flag("--recorded", options.recorded,
                    "Show the measurement that comes with a preset, which needs no GPU");
  command->add_option("-o,--output", options.output, "Save before.ovl and after.ovl there")
      ->type_name("FOLDER");
  command->add_flag("--json", options.json, "Print JSON");
  return command;
}

CLI::App* addCompare(CLI::App& app, ComparisonOptions& options) {
  auto* command = app.add_subcommand(
      "compare", "Say what differs between two captures or traces, or two folders from `run --all`");
  command->add_option("a", options.a, "The one to go by, such as the earlier")->required();
  command->add_option("b", options.b, "The one that is judged")->required();
  command->add_flag("--job", options.asJobs, "Take a folder as the ranks of one job");
  addScope(*command, options.scope);
  addPoint(*command, options.point);
  command
      ->add_option("--fail-over", options.failOver, "Exit with 1 if B takes longer than A by more than this")
      ->type_name("PERCENT");
  command->add_option("-o,--output", options.output, "Also write it as .csv, .html, .png or .pdf")
      ->type_name("OUT");
  command->add_flag("--json", options.json, "Print JSON");
  return command;
}

CLI::App* addExport(CLI::App& app, FileNames& files, ExportOptions& options) {
  auto* command = app.add_subcommand(
      "export", "Write a capture as a table or a picture, or a scenario as TOML or CUDA code");
  addFiles(*command, files,
           "The capture, trace or folder of ranks; for .toml and .cu also a scenario file or a preset");
  command
      ->add_option("-o,--output", options.output,
                   "Its ending picks the format: .csv, .png, .pdf, .html, .json, .ovl, .toml or .cu")
      ->type_name("OUT")
      ->required();
  addScope(*command, options.scope);
  addPoint(*command, options.point);
  command
      ->add_option("--plot", options.plot,
                   "For .csv and pictures: one plot, or all, which is the default for a sweep")
      ->type_name("NAME");
  command
      ->add_option("--table", options.table,
                   "For .csv: operations (the default), statistics, summary, ranges, findings, lines, "
                   "operators, modules, ranks, collectives or points")
      ->type_name("NAME");
  addSourceFolder(*command, options.sourceFolder);
  command->add_option("--size", options.size, "For pictures: pixels, such as 1600x900")->type_name("WxH");
  command->add_option("--theme", options.theme, "For pictures and .html: light (the default) or dark")
      ->type_name("NAME");
  return command;
}

/// `rest` is empty, or -- and what follows it.
int recordWith(RecordOptions options, std::span<char*> rest) {
  if (!rest.empty()) options.command.insert(options.command.end(), rest.begin() + 1, rest.end());
  if (options.command.empty()) {
    throw InputError("Name the program to record: overlapse record -- PROGRAM [ARGUMENTS]");
  }
  return record(Installation::current(), options);
}

int dispatch(int argc, char** argv) {
  // What follows -- is the program's own, and CLI11 would take some of it apart.
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const bool records = argc > 1 && arguments[1] == std::string_view("record");
  const auto dashes = records ? std::ranges::find(arguments, std::string_view("--")) : arguments.end();

  CLI::App app("Shows whether CUDA work overlaps, by running it on your GPU.", "overlapse");
  app.allow_windows_style_options(false);  // A path can begin with a slash there too.
  app.set_version_flag("--version", "Overlapse " + std::string(version()));
  app.footer(
      "Exit status: 0 done, 1 --fail-over exceeded, 2 bad arguments or input, 3 no usable GPU, 4 the run "
      "failed. record passes on the program's own.");
  app.require_subcommand(0, 1);

  bool presetsAsJson = false;
  RunOptions runOptions;
  RecordOptions recordOptions;
  StatsOptions statsOptions;
  ProveOptions proveOptions;
  ComparisonOptions compareOptions;
  FileNames exported;
  ExportOptions exportOptions;
  auto* presetsCommand = app.add_subcommand("presets", "List the built-in scenarios, and your own");
  presetsCommand->add_flag("--json", presetsAsJson, "Print JSON");
  const auto* runCommand = addRun(app, runOptions);
  const auto* recordCommand = addRecord(app, recordOptions);
  const auto* statsCommand = addReading(
      app, "stats", "Print the statistics of a capture, or the table of a sweep, and the conclusion",
      statsOptions);
  auto* explainCommand = addReading(
      app, "explain", "Say why the work of a capture did not overlap, and what to do about it", statsOptions);
  addSourceFolder(*explainCommand, statsOptions.sourceFolder);
  const auto* proveCommand = addProve(app, proveOptions);
  const auto* compareCommand = addCompare(app, compareOptions);
  const auto* exportCommand = addExport(app, exported, exportOptions);
  bool selfCheck = false;
  auto* doctorCommand = app.add_subcommand("doctor", "Say what this machine can do, and what is missing");
  doctorCommand->add_flag("--check", selfCheck, "Also run checks on the GPU, for about a minute at most");
  try {
    app.parse(static_cast<int>(dashes - arguments.begin()), argv);
  } catch (const CLI::ParseError& error) {
    return static_cast<int>(app.exit(error) == 0 ? ExitStatus::Done : ExitStatus::BadInput);
  }
  if (recordCommand->parsed()) return recordWith(recordOptions, {dashes, arguments.end()});

  const Context context{Installation::current(), watchTerminal()};
  const auto carryOut = [&] {
    if (presetsCommand->parsed()) return listPresets(context, presetsAsJson);
    if (runCommand->parsed()) return run(context, runOptions);
    if (statsCommand->parsed()) return printStats(context, statsOptions);
    if (explainCommand->parsed()) return printFindings(context, statsOptions);
    if (proveCommand->parsed()) return printProof(context, proveOptions);
    if (compareCommand->parsed()) return compare(context, compareOptions);
    exportOptions.files = exported.paths();
    if (exportCommand->parsed()) return exportAs(context, exportOptions);
    if (doctorCommand->parsed()) return doctor(context, selfCheck);
    tell(app.help());
    return ExitStatus::BadInput;
  };
  return static_cast<int>(carryOut());
}

}  // namespace
}  // namespace overlapse::cli

int main(int argc, char** argv) {
  overlapse::cli::prepareConsole();
  overlapse::reportFailedWrites();
  try {
    const int status = overlapse::cli::dispatch(argc, argv);
    overlapse::cli::requirePrinted();
    return status;
  } catch (const std::exception& error) {
    overlapse::cli::tell(overlapse::messageOf(error));
    return static_cast<int>(overlapse::exitStatusOf(error));
  }
}
