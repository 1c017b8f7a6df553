#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QTimer>

#include "app/gui/support/background_job.h"

namespace overlapse::gui {

/// Progress and Cancel for background work. It stays hidden for work that is over before it could be read.
class ActivityBar : public QWidget {
public:
  explicit ActivityBar(JobMonitor& monitor);

private:
  void refresh();

  JobMonitor* monitor_;
  QLabel* label_;
  QProgressBar* bar_;
  QTimer delay_;
};

}  // namespace overlapse::gui
