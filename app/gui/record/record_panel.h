#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include <QTimer>
#include <QVariantMap>
#include <QWidget>

#include "core/run/recording.h"

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace overlapse::gui {

/// Asks which program to record, and shows what it prints.
class RecordPanel : public QWidget {
  Q_OBJECT

public:
  /// Any thread may call it.
  using LineSink = std::function<void(std::string_view line)>;

  explicit RecordPanel(const QVariantMap& fields);

  /// What is typed, for the next start.
  [[nodiscard]] QVariantMap fields() const;
  void setRunning(bool running);

signals:
  void recordRequested(const overlapse::RecordRequest& request,
                       const overlapse::gui::RecordPanel::LineSink& sink);
  void stopRequested();

private:
  /// A program can print faster than a window can show, so only the latest lines wait here.
  struct Pending {
    std::mutex mutex;
    std::deque<std::string> lines;
  };

  QLineEdit* addField(const char* label, const char* example, const std::function<QString()>& browse = {});
  [[nodiscard]] RecordRequest request() const;
  void start();
  void showPending();

  QFormLayout* form_;
  QLineEdit* program_;
  QLineEdit* arguments_;
  QLineEdit* folder_;
  QLineEdit* variables_;
  QLineEdit* delay_;
  QLineEdit* duration_;
  QLineEdit* fromRange_;
  QLineEdit* keep_;
  QComboBox* detail_;
  QLabel* problem_;
  QPushButton* record_;
  QPushButton* stop_;
  QPlainTextEdit* output_;
  std::shared_ptr<Pending> pending_ = std::make_shared<Pending>();
  QTimer poll_;
};

}  // namespace overlapse::gui
