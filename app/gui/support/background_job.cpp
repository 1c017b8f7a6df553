#include "app/gui/support/background_job.h"

#include <new>

#include "app/gui/support/widgets.h"

namespace overlapse::gui {

BackgroundJob* JobMonitor::latest() const {
  return running_.isEmpty() ? nullptr : running_.last();
}

BackgroundJob::BackgroundJob(JobMonitor& monitor, QObject* parent) : QObject(parent), monitor_(&monitor) {}

BackgroundJob::~BackgroundJob() {
  disconnect();
  abandonAndWait();
}

void BackgroundJob::abandonAndWait() {
  abandon();
  threads_.clear();
}

void BackgroundJob::cancel() {
  for (auto& [generation, thread] : threads_) thread.request_stop();
}

void BackgroundJob::abandon() {
  cancel();
  ++generation_;
  setRunning(false);
}

void BackgroundJob::launch(const QString& activity, std::function<Delivery(const Watch&)> work) {
  cancel();
  const std::uint64_t generation = ++generation_;
  activity_ = activity;
  fraction_ = -1;

  const auto progress = [this, generation](double fraction, std::string_view words) {
    QMetaObject::invokeMethod(this, [this, generation, fraction, text = qt(words)] {
      if (generation != generation_) return;
      fraction_ = fraction;
      activity_ = text;
      if (monitor_ != nullptr) emit monitor_->changed();
    });
  };
  const auto warn = [this](std::string_view words) {
    QMetaObject::invokeMethod(this, [this, text = qt(words)] {
      if (monitor_ != nullptr) emit monitor_->warned(text);
    });
  };
  threads_[generation] =
      std::jthread([this, generation, progress, warn, work = std::move(work)](const std::stop_token& stop) {
        const auto failure = [this](const QString& message) -> Delivery {
          return [this, message] {
            if (monitor_ != nullptr) emit monitor_->failed(message);
          };
        };
        Delivery deliver = [] {};
        try {
          deliver = work(Watch{stop, progress, warn});
        } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): whoever cancelled knows.
        } catch (const std::bad_alloc&) {
          deliver = failure("There is not enough memory for that. Close some captures, and try again.");
        } catch (const std::exception& error) {
          deliver = failure(qt(messageOf(error)));
        }
        QMetaObject::invokeMethod(this, [this, generation, deliver] { finish(generation, deliver); });
      });
  setRunning(true);
}

void BackgroundJob::finish(std::uint64_t generation, const Delivery& deliver) {
  threads_.erase(generation);
  if (generation != generation_) return;
  setRunning(false);
  deliver();
}

void BackgroundJob::setRunning(bool running) {
  if (running == running_) return;
  running_ = running;
  if (monitor_ != nullptr) {
    monitor_->running_.removeAll(this);
    if (running) monitor_->running_.append(this);
    emit monitor_->changed();
  }
  emit runningChanged(running);
}

}  // namespace overlapse::gui
