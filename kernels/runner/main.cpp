#include <csignal>
#include <iostream>
#include <span>

#include <nvtx3/nvToolsExt.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/launch/messages.h"
#include "core/scenario/scenario_file.h"
#include "kernels/runner/executor.h"
#include "kernels/runner/nvml.h"
#include "kernels/runner/survey.h"
#include "kernels/runner/tracer_link.h"

namespace overlapse::runner {
namespace {

void say(const Message& message) {
  std::cout << toLine(message) + "\n" << std::flush;
}

ExitStatus execute(const fs::path& path) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // If the launcher is killed, nothing else would enforce the time limit.
  const auto [scenario, source] = loadScenario(path);
  if (const auto problems = checkScenario(scenario, std::nullopt); !problems.empty()) {
    throw InputError(source.describe(problems));
  }
  const Plan plan = planOf(scenario);
  const auto device = static_cast<int>(scenario.device);

  const TracerLink tracer;
  check(cudaSetDevice(device), "cudaSetDevice");
  nvtxNameOsThreadA(static_cast<std::uint32_t>(gettid()), "Host thread");
  Executor executor(scenario, plan);
  for (std::uint32_t i = 0; i < scenario.warmup; ++i) {
    executor.repeat("warm-up");
    say(message::WarmedUp{});
  }
  tracer.flush();  // Not between repeats, where it would slow the next one's first launch.
  for (std::uint32_t i = 0; i < scenario.repeats; ++i) say(executor.repeat(kMeasuredRange));

  message::Finished finished;
  if (const auto processes = Nvml().computeProcesses(device); processes > 0U) {
    finished.otherProcesses = *processes - 1;
  }
  const auto expected = expectedSamples(scenario, plan);
  const auto mismatch = executor.buffers().firstMismatch(expected);
  if (!expected.empty()) finished.results = mismatch ? ResultCheck::Wrong : ResultCheck::Correct;
  say(finished);
  if (mismatch) throw RunError(*mismatch);
  return ExitStatus::Done;
}

ExitStatus dispatch(std::span<char*> arguments) {
  if (!arguments.empty() && arguments.size() <= 3 && std::string_view(arguments[0]) == "--probe") {
    const auto device =
        static_cast<int>(std::min<std::uint64_t>(arguments.size() > 1 ? parseCount(arguments[1]) : 0, 255));
    say(surveyMachine(device, arguments.size() > 2 ? arguments[2] : ""));
    return ExitStatus::Done;
  }
  if (arguments.size() == 1 && arguments[0][0] != '-') return execute(arguments[0]);
  throw InputError(
      "Usage: overlapse-runner SCENARIO.toml | --probe [DEVICE [TRACER]]. `overlapse run` starts it for "
      "you.");
}

}  // namespace
}  // namespace overlapse::runner

int main(int argc, char** argv) {
  using namespace overlapse;
  try {
    return static_cast<int>(runner::dispatch(std::span(argv, static_cast<std::size_t>(argc)).subspan(1)));
  } catch (const std::exception& error) {
    runner::say(message::Failed{error.what()});
    return static_cast<int>(exitStatusOf(error));
  }
}
