#include "core/run/probe.h"

#include <fmt/core.h>

#include "core/base/process/process.h"
#include "core/run/host.h"
#include "core/storage/runner_messages/messages.h"

namespace overlapse {
namespace {

// A cold driver on a machine with eight GPUs takes some tens of seconds.
constexpr std::chrono::minutes kProbeLimit(2);

Machine ask(const Installation& installation, const std::string& device,
            const std::map<std::string, std::string>& variables, const Watch& watch) {
  if (!fs::exists(installation.runner)) {
    throw NoGpuError(
        "This Overlapse was built without CUDA, so it can only view captures. Install a CUDA toolkit of 12.8 "
        "or "
        "later, or micromamba, and run ./dev build again.");
  }
  std::optional<Machine> machine;
  std::string reason;
  const auto onLine = [&](std::string_view line) {
    const auto message = parseLine(line);
    if (!message) {
      reason = printable(line);
    } else if (const auto* found = std::get_if<Machine>(&*message)) {
      machine = *found;
    } else if (const auto* failed = std::get_if<message::Failed>(&*message)) {
      reason = failed->reason;
    }
  };
  const Ending ending =
      runProcess({installation.runner, {"--probe", device, installation.tracer.string()}, variables}, onLine,
                 watch.stop, std::chrono::steady_clock::now() + kProbeLimit);
  watch.throwIfStopped();
  if (!machine) {
    if (reason.empty()) {
      reason = fmt::format("The program that looks for a GPU {}. Check the driver with nvidia-smi.",
                           ending.describe());
    }
    if (ending.kind == Ending::Kind::Exited && ending.code == static_cast<int>(ExitStatus::BadInput)) {
      throw InputError(reason);
    }
    throw NoGpuError(reason);
  }
  describeSystem(machine->platform);
  machine->capacity.freeHostBytes = freeHostBytes();
  return *machine;
}

}  // namespace

Machine probeMachine(const Installation& installation, std::uint32_t device, const Watch& watch) {
  return ask(installation, std::to_string(device), {}, watch);
}

Machine listGpus(const Installation& installation, const std::map<std::string, std::string>& variables,
                 const Watch& watch) {
  return ask(installation, "none", variables, watch);
}

}  // namespace overlapse
