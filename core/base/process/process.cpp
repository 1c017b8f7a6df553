#include "core/base/process/process.h"

#include <fmt/core.h>

#include "core/base/process/child.h"
#include "core/base/system.h"

namespace overlapse {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kPoll = 20ms;
/// Between asking a program to end and killing it.
constexpr auto kGrace = 2s;
constexpr std::size_t kMaxLineBytes = 1U << 20U;

constexpr int kKillSignal = 9;

void takeLines(std::string& text, const std::function<void(std::string_view)>& onLine) {
  std::size_t from = 0;
  for (auto to = text.find('\n'); to != std::string::npos; to = text.find('\n', from)) {
    const std::string_view line = std::string_view(text).substr(from, to - from);
    onLine(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    from = to + 1;
  }
  text.erase(0, from);
  if (text.size() <= kMaxLineBytes) return;
  onLine(text);
  text.clear();
}

}  // namespace

std::string Ending::describe() const {
  switch (kind) {
    case Kind::Exited:
      // Windows ends a program that crashes with the code of its exception, which people know in hexadecimal.
      return kOnWindows && code < 0
                 ? fmt::format("ended with status 0x{:X}", static_cast<std::uint32_t>(code))
                 : fmt::format("ended with status {}", code);
    case Kind::Killed:
      return fmt::format("was killed by signal {}{}", code,
                         code == kKillSignal ? " (which the system also sends when memory runs out)" : "");
    case Kind::Cancelled: return "was cancelled";
    case Kind::TimedOut: break;
  }
  return "ran out of time";
}

Ending runProcess(const Command& command, const std::function<void(std::string_view)>& onLine,
                  const std::stop_token& stop, Deadline deadline) {
  Child child(command);
  std::string text;
  std::optional<Ending> interruption;
  while (true) {
    child.read(text, kPoll);
    takeLines(text, onLine);
    if (const auto ending = child.ending()) {
      child.kill();
      while (child.read(text, {})) takeLines(text, onLine);
      if (!text.empty()) onLine(text);
      return ending->succeeded() ? *ending : interruption.value_or(*ending);
    }
    if (interruption) {
      if (Clock::now() >= deadline) child.kill();
    } else if (stop.stop_requested() || Clock::now() >= deadline) {
      interruption = Ending{stop.stop_requested() ? Ending::Kind::Cancelled : Ending::Kind::TimedOut};
      deadline = Clock::now() + kGrace;
      child.askToEnd();
    }
  }
}

}  // namespace overlapse
