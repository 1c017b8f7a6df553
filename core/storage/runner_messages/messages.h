#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/storage/runner_messages/machine.h"
#include "core/trace/capture.h"

// The runner reports on its standard output, a line of JSON for each message. A pipe still works when the
// disk is full.
namespace overlapse {

namespace message {

struct WarmedUp {};

/// The times of Plan::batches, in their order and repeat after repeat, in as many messages as it takes.
struct BatchTimes {
  std::vector<Nanos> times;
  /// The bytes of device memory in use as a repeat begins, by any program.
  std::uint64_t memoryInUse = 0;
};

/// The ends of a timed start-up, by the steady clock, which all processes share.
struct Lifetime {
  Nanos entered{};
  Nanos leaving{};
  std::uint64_t freeDeviceBytes = 0;
};

/// Ends one point.
struct Finished {
  ResultCheck results = ResultCheck::NotChecked;
  std::optional<std::uint32_t> otherProcesses;
};

struct Failed {
  std::string reason;
};

}  // namespace message

using Message = std::variant<Machine, message::WarmedUp, Repeat, message::BatchTimes, message::Lifetime,
                             message::Finished, message::Failed>;

std::string toLine(const Message& message);
/// Nothing for a line that is no message, such as one that the driver printed.
std::optional<Message> parseLine(std::string_view line);

}  // namespace overlapse
