#include "app/gui/capture/what_if.h"

namespace overlapse::gui {

WhatIf::WhatIf(CaptureDocument& document)
    : document_(&document), predictionJob_(document.monitor()), pathJob_(document.monitor()) {
  connect(document_, &CaptureDocument::partChanged, this, [this] {
    clearPreview();
    if (showsPath_) showCriticalPath(true);
  });
  connect(document_, &CaptureDocument::reportChanged, this, [this] {
    if (remedies_.any()) predictAgain();
  });
}

void WhatIf::setPreviewed(Remedy remedy, bool previewed) {
  remedies_[indexOf(remedy)] = previewed;
  predictAgain();
}

void WhatIf::clearPreview() {
  remedies_.reset();
  predictAgain();
}

void WhatIf::predictAgain() {
  emit previewedChanged();
  if (remedies_.none()) {
    predictionJob_.abandon();
    prediction_.reset();
    emit predictionChanged();
    return;
  }
  predictionJob_.start(
      "Predicting",
      [capture = document_->capture(), part = document_->report()->part, remedies = remedies_](
          const Watch& watch) { return predict(*part, capture->platform, remedies, watch); },
      [this](Prediction prediction) {
        prediction_ = std::move(prediction);
        emit predictionChanged();
      });
}

void WhatIf::showCriticalPath(bool shown) {
  showsPath_ = shown;
  if (!shown) {
    pathJob_.abandon();
    emit criticalPathChanged(nullptr);
    return;
  }
  pathJob_.start(
      "Finding the critical path",
      [capture = document_->capture(), part = document_->part()](const Watch& watch) {
        return std::make_shared<const Highlight>(*part->trace,
                                                 criticalPathOf(*part, capture->platform, watch));
      },
      [this](const std::shared_ptr<const Highlight>& path) { emit criticalPathChanged(path); });
}

}  // namespace overlapse::gui
