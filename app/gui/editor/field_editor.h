#pragma once

#include <functional>

#include <QWidget>

#include "core/scenario/field.h"

namespace overlapse::gui {

/// The widget that suits a field, seen as text just as the field is.
struct FieldEditor {
  QWidget* widget = nullptr;
  /// Shows a value without reporting it as an edit.
  std::function<void(const QString&)> show;
  /// Whether it needs the form's whole width and no label beside it.
  bool wide = false;
};

FieldEditor editorFor(const Field& field, const std::function<void(const QString&)>& edited);

}  // namespace overlapse::gui
