#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/watch.h"
#include "core/commands/export_options.h"
#include "core/run/installation.h"

// One function for each command. They report trouble by throwing the errors of core/base/error.h.
namespace overlapse::cli {

struct Context {
  Installation installation;
  Watch watch;
};

struct RunOptions {
  std::string source;
  bool all = false;
  std::vector<std::string> settings;
  std::optional<std::uint32_t> device;
  std::optional<std::string> output;
  bool json = false;
};

struct ProveOptions {
  std::string source;
  std::optional<std::size_t> point;
  std::optional<std::string> cause;
  bool recorded = false;
  std::optional<std::string> output;
  bool json = false;
};

struct RecordOptions {
  std::vector<std::string> command;
  std::optional<std::string> output;
  std::optional<std::string> delay;
  std::optional<std::string> duration;
  std::optional<std::string> keep;
  std::optional<std::string> fromRange;
  std::uint32_t nth = 1;
  std::optional<std::uint32_t> count;
  bool followsProfilerCalls = false;
  bool light = false;
  bool noStacks = false;
  bool allCalls = false;
  bool storesSources = false;
};

/// What is to be opened, as it was typed.
struct FileNames {
  std::vector<std::string> all;
  bool asJob = false;

  [[nodiscard]] Paths paths() const { return pathsNamed(all, asJob); }
};

struct StatsOptions {
  FileNames files;
  std::optional<std::string> sourceFolder;
  Scope scope;
  std::optional<std::size_t> point;
  bool json = false;
};

struct ComparisonOptions {
  std::string a;
  std::string b;
  bool asJobs = false;
  Scope scope;
  std::optional<std::size_t> point;
  std::optional<double> failOver;
  std::optional<std::string> output;
  bool json = false;
};

ExitStatus listPresets(const Context& context, bool json);
ExitStatus run(const Context& context, const RunOptions& options);
/// Returns the program's own exit status.
int record(const Installation& installation, const RecordOptions& options);
ExitStatus printStats(const Context& context, const StatsOptions& options);
ExitStatus printFindings(const Context& context, const StatsOptions& options);
ExitStatus printProof(const Context& context, const ProveOptions& options);
ExitStatus exportAs(const Context& context, const ExportOptions& options);
ExitStatus compare(const Context& context, const ComparisonOptions& options);
ExitStatus doctor(const Context& context, bool selfCheck);

/// Has overlapse-gui draw the files of `options`, with its flags.
ExitStatus exportPicture(const Context& context, const ExportOptions& options, bool asJob);

}  // namespace overlapse::cli
