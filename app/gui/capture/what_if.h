#pragma once

#include "app/gui/capture/capture_document.h"
#include "core/explain/prediction.h"
#include "core/timeline/colouring.h"

namespace overlapse::gui {

/// What is asked of the dependency graph: the timeline of a document's selection or part with some fixes, and
/// the part's critical path.
class WhatIf : public QObject {
  Q_OBJECT

public:
  explicit WhatIf(CaptureDocument& document);

  [[nodiscard]] bool previews(Remedy remedy) const { return remedies_[indexOf(remedy)]; }
  void setPreviewed(Remedy remedy, bool previewed);
  void clearPreview();
  /// Nothing while no fix is previewed.
  [[nodiscard]] const std::optional<Prediction>& prediction() const { return prediction_; }

  void showCriticalPath(bool shown);

signals:
  void previewedChanged();
  void predictionChanged();
  /// Null when it is switched off.
  void criticalPathChanged(const std::shared_ptr<const overlapse::Highlight>& path);

private:
  void predictAgain();

  CaptureDocument* document_;
  Remedies remedies_;
  std::optional<Prediction> prediction_;
  bool showsPath_ = false;
  BackgroundJob predictionJob_;
  BackgroundJob pathJob_;
};

}  // namespace overlapse::gui
