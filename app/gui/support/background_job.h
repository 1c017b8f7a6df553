#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <thread>

#include <QList>
#include <QObject>
#include <QPointer>

#include "core/base/watch.h"

namespace overlapse::gui {

class BackgroundJob;

/// Knows the jobs of one window, so that one bar can show their progress and one place their errors.
class JobMonitor : public QObject {
  Q_OBJECT

public:
  using QObject::QObject;

  /// The one that was started last among those still running; null if all is quiet.
  [[nodiscard]] BackgroundJob* latest() const;

signals:
  void changed();
  void failed(const QString& message);
  void warned(const QString& message);

private:
  friend class BackgroundJob;
  QList<BackgroundJob*> running_;
};

/// Does one piece of work at a time off the window's thread. Starting another drops the earlier one's result.
class BackgroundJob : public QObject {
  Q_OBJECT

public:
  explicit BackgroundJob(JobMonitor& monitor, QObject* parent = nullptr);
  ~BackgroundJob() override;

  /// `work(const Watch&)` runs on another thread and must own what it uses; `done(result)` runs on this one.
  /// An exception goes to the monitor instead.
  template <typename Work, typename Done>
  void start(const QString& activity, Work work, Done done) {
    launch(activity, [work = std::move(work), done = std::move(done)](const Watch& watch) -> Delivery {
      auto result = std::make_shared<decltype(work(watch))>(work(watch));
      return [done, result] { done(std::move(*result)); };
    });
  }

  /// Asks the work to stop. If it returns a result all the same, that is delivered.
  void cancel();
  /// Asks the work to stop, and drops its result.
  void abandon();
  /// Likewise, and returns only once it has stopped.
  void abandonAndWait();

  [[nodiscard]] bool running() const { return running_; }
  [[nodiscard]] const QString& activity() const { return activity_; }
  /// Negative while it is unknown.
  [[nodiscard]] double fraction() const { return fraction_; }

signals:
  void runningChanged(bool running);

private:
  using Delivery = std::function<void()>;

  void launch(const QString& activity, std::function<Delivery(const Watch&)> work);
  void finish(std::uint64_t generation, const Delivery& deliver);
  void setRunning(bool running);

  QPointer<JobMonitor> monitor_;
  std::uint64_t generation_ = 0;
  bool running_ = false;
  QString activity_;
  double fraction_ = -1;
  std::map<std::uint64_t, std::jthread> threads_;
};

}  // namespace overlapse::gui
