#pragma once

#include <functional>
#include <optional>

#include "core/base/process/process.h"
#include "core/base/watch.h"
#include "core/run/installation.h"
#include "core/storage/ovl/spool_protocol.h"
#include "core/trace/capture.h"

namespace overlapse {

/// The NVTX ranges that begin and end a recording.
struct FromRange {
  /// Or a pattern.
  std::string name;
  /// From 1.
  std::uint64_t nth = 1;
  /// Without it, recording goes on to the end.
  std::optional<std::uint64_t> count;
};

struct RecordRequest {
  Command command;
  /// From the program's start until recording begins.
  Nanos delay{};
  /// After it, the program goes on unrecorded.
  std::optional<Nanos> duration;
  // Either of these replaces the two above.
  std::optional<FromRange> fromRange;
  /// Only between cudaProfilerStart and cudaProfilerStop.
  bool followsProfilerCalls = false;

  Detail detail = Detail::Stacks;
  /// Also those that tell nothing.
  bool allCalls = false;
  /// Whether the capture gets the text of the user's files that its stacks name.
  bool storesSources = false;
};

/// A number of seconds, or a time with its unit. Throws InputError, in which it is called `name`.
Nanos parseSeconds(std::string_view name, std::string_view text);

struct Recording {
  Ending ending;
  /// Nothing if no GPU work was recorded.
  std::optional<Capture> capture;
  /// Why not.
  std::string reason;
};

/// Has `run` run the program, with all its children, under the tracer. Before that, trouble throws:
/// InputError, NoGpuError, RunError or Cancelled. However the program ends, what had been delivered is kept.
Recording recordProgram(const RecordRequest& request, const Installation& installation,
                        const std::function<Ending(const Command&)>& run, const Watch& watch = {});

}  // namespace overlapse
