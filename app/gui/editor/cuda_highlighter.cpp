#include "app/gui/editor/cuda_highlighter.h"

#include <QRegularExpression>

#include "app/gui/support/theme.h"
#include "app/gui/support/widgets.h"

namespace overlapse::gui {

void CudaHighlighter::highlightBlock(const QString& text) {
  // Later rules win.
  static const std::array<std::pair<QRegularExpression, Colour Palette::*>, 3> kRules{{
      {QRegularExpression(R"(^#\w+|\b(__global__|void|for|while|if|return|constexpr|struct|auto)\b)"),
       &Palette::warning},
      {QRegularExpression(R"(\bcuda\w+(?=\()|\w+<<<.*>>>)"), &Palette::accent},
      {QRegularExpression(R"(//.*|/\*.*?\*/)"), &Palette::quietText},
  }};
  for (const auto& [pattern, colour] : kRules) {
    for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) {
      setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                qt(currentPalette().*colour));
    }
  }
}

}  // namespace overlapse::gui
