#pragma once

#include <memory>
#include <optional>

#include <QWidget>

#include "app/gui/capture/capture_document.h"

class QLineEdit;

namespace overlapse::gui {

class TimelineView;

/// One tab: a capture's figures, timeline and tables, wired to its document.
class CaptureView : public QWidget {
  Q_OBJECT

public:
  /// `notes` are shown before the capture's own.
  CaptureView(OpenedCapture opened, JobMonitor& monitor, std::vector<Note> notes = {});
  ~CaptureView() override;

  [[nodiscard]] CaptureDocument& document() { return document_; }
  /// Nothing if there is no timeline.
  [[nodiscard]] std::optional<Interval> visibleTime() const;
  void focusSearch();

private:
  QWidget* makeTimeline();
  QWidget* makePartChooser();
  QWidget* makeSearch();
  QWidget* makeRangeChip();
  QWidget* makeTables();

  CaptureDocument document_;
  TimelineView* timeline_ = nullptr;
  QLineEdit* search_ = nullptr;
};

}  // namespace overlapse::gui
