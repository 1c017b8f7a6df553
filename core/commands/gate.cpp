#include "core/commands/gate.h"

#include <fmt/core.h>

namespace overlapse {
namespace {

void addToGate(const SpeedVerdict& verdict, const std::string& name, double percent, Gate& gate) {
  std::vector<std::string> gaps = verdict.gaps;
  if (gaps.empty() && !verdict.factor) {
    gaps.emplace_back("It needs a time from both sides, and there is none.");
  }
  for (const std::string& gap : gaps) {
    gate.reasons.push_back(fmt::format("--fail-over cannot pass {}. {}", name, printable(gap)));
    if (gate.status == ExitStatus::Done) gate.status = ExitStatus::BadInput;
  }
  if (!verdict.exceeds(percent)) return;
  gate.reasons.push_back(
      fmt::format("{} takes {:.1f}% longer, which is over {}%.", name, (*verdict.factor - 1) * 100, percent));
  gate.status = ExitStatus::Exceeded;
}

}  // namespace

Gate gateOn(const Compared& compared, double percent) {
  Gate gate;
  if (const auto* board = std::get_if<Scoreboard>(&compared)) {
    for (const Scoreboard::Entry& entry : board->entries) {
      addToGate(entry.verdict, printable(entry.name), percent, gate);
    }
  } else {
    addToGate(std::get<std::shared_ptr<const Comparison>>(compared)->verdict, "B", percent, gate);
  }
  return gate;
}

}  // namespace overlapse
