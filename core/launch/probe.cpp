#include "core/launch/probe.h"

#include <fmt/core.h>

#include "core/launch/host.h"
#include "core/launch/messages.h"
#include "core/launch/process.h"

namespace overlapse {
namespace {

// A cold driver on a machine with eight GPUs takes some tens of seconds.
constexpr std::chrono::minutes kProbeLimit(2);

}  // namespace

Machine probeMachine(const Installation& installation, std::uint32_t device, const Watch& watch) {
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
      runProcess({installation.runner, {"--probe", std::to_string(device), installation.tracer.string()}},
                 onLine, watch.stop, std::chrono::steady_clock::now() + kProbeLimit);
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

}  // namespace overlapse
