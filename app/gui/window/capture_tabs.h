#pragma once

#include <map>

#include <QDateTime>
#include <QStackedWidget>
#include <QTabWidget>

#include "app/gui/capture/capture_view.h"
#include "app/gui/compare/report_page.h"

namespace overlapse::gui {

/// The open captures, and where each is saved. While there are none it shows `placeholder`.
class CaptureTabs : public QStackedWidget {
  Q_OBJECT

public:
  CaptureTabs(JobMonitor& monitor, QWidget* placeholder);

  /// For a file that is about to be opened. Tabs stand in the order of these, whichever file is read first.
  std::uint64_t takeTurn() { return ++turns_; }
  /// An empty `path` is a run that has not been saved.
  void add(const OpenedCapture& capture, const QString& path, std::vector<Note> notes = {},
           std::optional<std::uint64_t> turn = {});
  /// It takes the page.
  void add(ReportPage* page, const QString& title);
  /// Returns false if that file is not open, or has changed since.
  bool showFile(const QString& path);
  void remove(CaptureView* view);
  void step(int by);
  void requestClosingCurrent() { requestClosing(tabs_->currentIndex()); }

  [[nodiscard]] bool empty() const { return tabs_->count() == 0; }
  /// Null if the current tab is not of that kind.
  [[nodiscard]] CaptureView* current() const;
  [[nodiscard]] ReportPage* currentReport() const {
    return dynamic_cast<ReportPage*>(tabs_->currentWidget());
  }
  [[nodiscard]] QList<CaptureView*> views() const;
  [[nodiscard]] QString titleOf(CaptureView* view) const { return entries_.at(view).title; }
  [[nodiscard]] QString pathOf(CaptureView* view) const { return entries_.at(view).path; }
  void setPath(CaptureView* view, const QString& path);

signals:
  void currentCaptureChanged();
  void proofRequested(const std::shared_ptr<const overlapse::Capture>& point, overlapse::Remedy remedy);
  void rerunRequested(const std::shared_ptr<const overlapse::Capture>& capture);
  void closeRequested(overlapse::gui::CaptureView* view);

private:
  struct Entry {
    QString title;
    QString path;
    QDateTime modified;
    std::uint64_t turn = 0;
  };

  void requestClosing(int index);
  [[nodiscard]] QString unusedTitle(const QString& wanted) const;

  JobMonitor* monitor_;
  QTabWidget* tabs_;
  std::map<CaptureView*, Entry> entries_;
  std::uint64_t turns_ = 0;
};

}  // namespace overlapse::gui
