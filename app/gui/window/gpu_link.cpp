#include "app/gui/window/gpu_link.h"

#include <variant>

#include "app/gui/support/widgets.h"
#include "core/commands/sources.h"
#include "core/run/probe.h"

namespace overlapse::gui {
namespace {

ScenarioFile scenarioOn(std::uint32_t device, const Capture& capture) {
  ScenarioFile file = scenarioOf(capture);
  file.scenario.device = device;
  return file;
}

}  // namespace

GpuLink::GpuLink(Installation installation, ScenarioDocument& scenario, JobMonitor& monitor)
    : installation_(std::move(installation)),
      scenario_(&scenario),
      monitor_(&monitor),
      probeJob_(monitor),
      runJob_(monitor) {
  const auto followDevice = [this] {
    if (scenario_->scenario().device != probedDevice_ && !running()) probe();
  };
  connect(&runJob_, &BackgroundJob::runningChanged, this, &GpuLink::runningChanged);
  connect(&runJob_, &BackgroundJob::runningChanged, this, followDevice);
  connect(scenario_, &ScenarioDocument::changed, this, followDevice);
  probe();
}

void GpuLink::probe() {
  using Answer = std::variant<Machine, Problem, QString>;
  const std::uint32_t device = scenario_->scenario().device;
  probedDevice_ = device;
  probeJob_.start(
      "Looking for a GPU",
      [installation = installation_, device](const Watch& watch) -> Answer {
        try {
          return probeMachine(installation, device, watch);
        } catch (const InputError& error) {
          return Problem{"device", error.what()};
        } catch (const NoGpuError& error) {
          return qt(error.what());
        }
      },
      [this](const Answer& answer) {
        if (const auto* problem = std::get_if<Problem>(&answer)) {
          scenario_->setDeviceProblem(*problem);
          return;
        }
        const auto* machine = std::get_if<Machine>(&answer);
        machine_ = machine == nullptr ? std::nullopt : std::optional(*machine);
        missing_ = machine == nullptr ? std::get<QString>(answer) : QString();
        scenario_->setCapacity(machine_ ? std::optional(machine_->capacity) : std::nullopt);
        emit probed();
      });
}

// A probe holds a context, which a run would take for another program's. The run has its own.
void GpuLink::endProbe() {
  if (probeJob_.running() || !machine_) probedDevice_.reset();
  probeJob_.abandonAndWait();
}

void GpuLink::record(const RecordRequest& request, const std::function<void(std::string_view)>& onLine) {
  if (!request.command.folder.empty()) CaptureDocument::setFirstSourceFolder(request.command.folder);
  endProbe();
  runJob_.start(
      "Starting",
      [installation = installation_, request, onLine](const Watch& watch) {
        Recording recording = recordProgram(
            request, installation,
            [&](const Command& command) { return runProcess(command, onLine, watch.stop); }, watch);
        if (!recording.capture) throw RunError(recording.reason);
        return OpenedCapture(std::move(*recording.capture));
      },
      [this](const OpenedCapture& capture) { emit captured(capture); });
}

bool GpuLink::isBusy() {
  if (running()) emit monitor_->failed("A run is in progress. Let it finish or cancel it first.");
  return running();
}

void GpuLink::showRecordedProof(const std::shared_ptr<const Capture>& point, Remedy remedy) {
  runJob_.start(
      "Opening the recording",
      [installation = installation_, point, remedy, missing = missing_.toStdString()](const Watch& watch) {
        const auto proof =
            recordedProof(scenarioOf(*point).scenario, {.remedy = remedy}, installation, watch);
        if (!proof) throw NoGpuError(missing);
        return proof->comparison;
      },
      [this](const std::shared_ptr<const Comparison>& comparison) { emit proved(comparison, true); });
}

void GpuLink::prove(const std::shared_ptr<const Capture>& point, Remedy remedy) {
  if (isBusy()) return;
  if (!missing_.isEmpty()) {
    showRecordedProof(point, remedy);
    return;
  }
  endProbe();
  runJob_.start(
      "Starting",
      [installation = installation_, point, remedy,
       device = scenario_->scenario().device](const Watch& watch) {
        const Proof proof =
            overlapse::prove(scenarioOn(device, *point), {.remedy = remedy}, installation, watch);
        if (!proof.fix) throw InputError(proof.summary);
        return std::pair(proof.comparison, OpenedCapture(*proof.comparison->captures[1]));
      },
      [this](const std::pair<std::shared_ptr<const Comparison>, OpenedCapture>& result) {
        emit captured(result.second);
        emit proved(result.first, false);
      });
}

void GpuLink::rerun(const std::shared_ptr<const Capture>& earlier) {
  using Outcome = std::variant<OpenedCapture, TooLarge::Offer>;
  if (isBusy()) return;
  endProbe();
  runJob_.start(
      "Starting",
      [installation = installation_, earlier,
       device = scenario_->scenario().device](const Watch& watch) -> Outcome {
        try {
          return OpenedCapture(runScenario(scenarioOn(device, *earlier), installation, watch));
        } catch (const TooLarge& error) {
          return *error.offer;
        }
      },
      [this, earlier](const Outcome& outcome) {
        if (const auto* opened = std::get_if<OpenedCapture>(&outcome)) {
          emit captured(*opened);
          emit reran(earlier, opened->capture);
        } else {
          emit rerunTooLarge(std::get<TooLarge::Offer>(outcome));
        }
      });
}

void GpuLink::run() {
  if (scenario_->hasTypingProblem()) {
    emit monitor_->failed(scenario_->firstProblem());
    return;
  }
  endProbe();
  runJob_.start(
      "Starting",
      [installation = installation_, file = ScenarioFile{scenario_->scenario(), {.name = "This scenario"}}](
          const Watch& watch) { return OpenedCapture(runScenario(file, installation, watch)); },
      [this](const OpenedCapture& capture) { emit captured(capture); });
}

}  // namespace overlapse::gui
