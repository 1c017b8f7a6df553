#pragma once

#include <QSyntaxHighlighter>

namespace overlapse::gui {

/// Picks out what matters in our own generated code: comments, keywords, CUDA's calls and launches.
class CudaHighlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
  void highlightBlock(const QString& text) override;
};

}  // namespace overlapse::gui
