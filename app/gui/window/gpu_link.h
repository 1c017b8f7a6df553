#pragma once

#include <optional>

#include "app/gui/capture/capture_view.h"
#include "app/gui/editor/scenario_document.h"
#include "core/run/installation.h"
#include "core/run/prove/proof.h"
#include "core/run/recording.h"
#include "core/run/scenario_run.h"
#include "core/storage/runner_messages/machine.h"

namespace overlapse::gui {

/// The window's side of this machine's GPU: what there is, and the run in progress.
class GpuLink : public QObject {
  Q_OBJECT

public:
  GpuLink(Installation installation, ScenarioDocument& scenario, JobMonitor& monitor);

  /// Nothing until the first probe has answered, or if there is no GPU.
  [[nodiscard]] const std::optional<Machine>& machine() const { return machine_; }
  /// Why there is none; empty while that is not known.
  [[nodiscard]] const QString& missing() const { return missing_; }
  [[nodiscard]] bool running() const { return runJob_.running(); }

  /// Runs the scenario as it is now. What keeps it from starting goes to the monitor.
  void run();
  /// Runs that capture's scenario with its sizes, on the device that the editor names.
  void rerun(const std::shared_ptr<const Capture>& earlier);
  /// Likewise, with and without that fix. Without a GPU, it gives what was recorded of a preset's fix.
  void prove(const std::shared_ptr<const Capture>& point, Remedy remedy);
  /// Another thread calls `onLine`.
  void record(const RecordRequest& request, const std::function<void(std::string_view)>& onLine);
  /// Keeps what it had recorded.
  void cancel() { runJob_.cancel(); }
  /// Drops that too.
  void abandon() { runJob_.abandon(); }

signals:
  void probed();
  void runningChanged();
  void captured(const overlapse::gui::OpenedCapture& capture);
  /// Follows captured().
  void reran(const std::shared_ptr<const overlapse::Capture>& earlier,
             const std::shared_ptr<const overlapse::Capture>& now);
  /// Follows captured() of the version with the fix, if that ran here.
  void proved(const std::shared_ptr<const overlapse::Comparison>& comparison, bool recorded);
  void rerunTooLarge(const overlapse::TooLarge::Offer& offer);

private:
  void probe();
  void endProbe();
  /// Says so to the monitor if it is.
  bool isBusy();
  void showRecordedProof(const std::shared_ptr<const Capture>& point, Remedy remedy);

  Installation installation_;
  ScenarioDocument* scenario_;
  JobMonitor* monitor_;
  std::optional<std::uint32_t> probedDevice_;
  std::optional<Machine> machine_;
  QString missing_;
  BackgroundJob probeJob_;
  BackgroundJob runJob_;
};

}  // namespace overlapse::gui
