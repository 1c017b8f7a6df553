#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/platform.h"
#include "core/trace/trace.h"

namespace overlapse {

/// The NVTX range with which the runner marks each repeat.
inline constexpr const char* kMeasuredRange = "measured";

/// One repeat, by the host's clock.
struct Repeat {
  Nanos wall{};   ///< From the first call until the device is idle.
  Nanos issue{};  ///< From the first call until the last has returned.

  bool operator==(const Repeat&) const = default;
};

enum class ResultCheck : std::uint8_t { NotChecked, Correct, Wrong };
template <>
inline constexpr auto kSpellings<ResultCheck> = spellings("not-checked", "correct", "wrong");

/// One start of a program.
struct Run {
  /// Null for an untraced run.
  std::shared_ptr<const Trace> trace;
  std::vector<Repeat> repeats;
  ResultCheck results = ResultCheck::NotChecked;
};

enum class Severity : std::uint8_t { Info, Warning, Failure };
template <>
inline constexpr auto kSpellings<Severity> = spellings("info", "warning", "failure");

/// Something to know before trusting a capture's figures.
struct Note {
  Severity severity = Severity::Info;
  std::string text;

  bool operator==(const Note&) const = default;
};

/// What every view and analysis works on, whatever its source.
struct Capture {
  std::string title;
  std::string recordedAt;  ///< ISO 8601, UTC.
  Platform platform;
  /// The TOML of what was run, with the sizes that were really used.
  std::optional<std::string> scenario;
  std::vector<Run> runs;
  std::vector<Note> notes;
  /// False if the run ended early or the file was cut off.
  bool complete = true;
};

}  // namespace overlapse
