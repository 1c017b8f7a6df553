#include "app/gui/window/gpu_link.h"

#include <variant>

#include "app/gui/support/widgets.h"
#include "core/launch/probe.h"
#include "core/launch/scenario_run.h"

namespace overlapse::gui {

GpuLink::GpuLink(Installation installation, ScenarioDocument& scenario, JobMonitor& monitor)
    : installation_(std::move(installation)),
      scenario_(&scenario),
      monitor_(&monitor),
      probeJob_(monitor),
      runJob_(monitor) {
  connect(&runJob_, &BackgroundJob::runningChanged, this, &GpuLink::runningChanged);
  connect(scenario_, &ScenarioDocument::changed, this, [this] {
    if (scenario_->scenario().device != probedDevice_ && !running()) probe();
  });
  probe();
}

void GpuLink::probe() {
  using Answer = std::variant<Machine, QString>;
  probedDevice_ = scenario_->scenario().device;
  probeJob_.start(
      "Looking for a GPU",
      [installation = installation_, device = probedDevice_](const Watch& watch) -> Answer {
        try {
          return probeMachine(installation, device, watch);
        } catch (const NoGpuError& error) {
          return qt(error.what());
        }
      },
      [this](Answer answer) {
        auto* machine = std::get_if<Machine>(&answer);
        machine_ = machine == nullptr ? std::nullopt : std::optional(std::move(*machine));
        missing_ = machine == nullptr ? std::get<QString>(answer) : QString();
        scenario_->setCapacity(machine_ ? std::optional(machine_->capacity) : std::nullopt);
        emit probed();
      });
}

void GpuLink::run() {
  if (scenario_->hasTypingProblem()) {
    emit monitor_->failed(scenario_->firstProblem());
    return;
  }
  // A probe holds a context, which the run would take for another program's. The run has its own.
  const bool unprobed = probeJob_.running();
  probeJob_.abandonAndWait();
  runJob_.start(
      "Starting",
      [installation = installation_, file = ScenarioFile{scenario_->scenario(), {.name = "This scenario"}}](
          const Watch& watch) { return OpenedCapture(runScenario(file, installation, watch)); },
      [this, unprobed](const OpenedCapture& capture) {
        emit captured(capture);
        if (unprobed || !machine_) probe();
      });
}

}  // namespace overlapse::gui
