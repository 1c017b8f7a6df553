#include <span>

#include "core/base/error.h"
#include "core/base/system.h"
#include "kernels/runner/points.h"
#include "kernels/runner/say.h"
#include "kernels/runner/survey.h"

namespace overlapse::runner {
namespace {

void dispatch(std::span<char*> arguments) {
  const auto entered = std::chrono::steady_clock::now();
  const std::string_view first = arguments.empty() ? "" : arguments[0];
  if (first == "--probe" && arguments.size() <= 3) {
    const std::string_view word = arguments.size() > 1 ? arguments[1] : "0";
    const auto device = word == "none"
                            ? std::nullopt
                            : std::optional(static_cast<int>(std::min<std::uint64_t>(parseCount(word), 255)));
    say(surveyMachine(device, arguments.size() > 2 ? arguments[2] : ""));
    return;
  }
  std::optional<Nanos> budget;
  if (first == "--for" && arguments.size() > 1) {
    budget = parseDuration(arguments[1]);
    arguments = arguments.subspan(2);
  }
  if (arguments.empty() || arguments[0][0] == '-') {
    throw InputError(
        "Usage: overlapse-runner [--for TIME] SCENARIO.toml... | --probe [DEVICE|none [TRACER]]. `overlapse "
        "run` "
        "starts it for you.");
  }
  endWithLauncher();  // If the launcher is killed, nothing else would enforce the time limit.
  runPoints(std::vector<fs::path>(arguments.begin(), arguments.end()), budget, entered);
}

}  // namespace
}  // namespace overlapse::runner

int main(int argc, char** argv) {
  using namespace overlapse;
  try {
    runner::dispatch(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
    return static_cast<int>(ExitStatus::Done);
  } catch (const std::exception& error) {
    runner::say(message::Failed{messageOf(error)});
    return static_cast<int>(exitStatusOf(error));
  }
}
