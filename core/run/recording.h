#pragma once

#include <functional>
#include <optional>

#include "core/base/process/process.h"
#include "core/base/watch.h"
#include "core/run/installation.h"
#include "core/trace/capture.h"

namespace overlapse {

struct RecordRequest {
  Command command;
  /// From the program's start until recording begins.
  Nanos delay{};
  /// After it, the program goes on unrecorded.
  std::optional<Nanos> duration;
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
