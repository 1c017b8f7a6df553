#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/launch/machine.h"
#include "core/trace/capture.h"

// The runner reports on its standard output, a line of JSON for each message. A pipe still works when the
// disk is full.
namespace overlapse {

namespace message {

struct WarmedUp {};

struct Finished {
  ResultCheck results = ResultCheck::NotChecked;
  std::optional<std::uint32_t> otherProcesses;
};

struct Failed {
  std::string reason;
};

}  // namespace message

using Message = std::variant<Machine, message::WarmedUp, Repeat, message::Finished, message::Failed>;

std::string toLine(const Message& message);
/// Nothing for a line that is no message, such as one that the driver printed.
std::optional<Message> parseLine(std::string_view line);

}  // namespace overlapse
