#pragma once

#include <QDialog>

#include "core/compare/classes.h"
#include "core/trace/capture.h"

class QComboBox;
class QPushButton;

namespace overlapse::gui {

/// A capture that is open, or else a file or a folder.
struct CompareSource {
  QString label;
  std::shared_ptr<const Capture> capture;
  QString path;
};

/// Asks which two to compare, and says how to get a second one.
class CompareDialog : public QDialog {
public:
  /// Beside Accepted and Rejected: A's scenario is to be run here.
  static constexpr int kRunHere = 2;

  /// The first two of `open` are proposed. `filter` and `folder` are for choosing others.
  CompareDialog(std::vector<CompareSource> open, QString filter, QString folder, QWidget* parent);

  /// Null while none is chosen.
  [[nodiscard]] const CompareSource* source(std::size_t side) const;

private:
  void browse(std::size_t side, bool folder);
  void refresh();

  std::vector<CompareSource> sources_;
  QString filter_;
  QString folder_;
  Both<QComboBox*> boxes_;
  QPushButton* compare_ = nullptr;
  QPushButton* runHere_ = nullptr;
};

}  // namespace overlapse::gui
