#include "app/gui/capture/source_pane.h"

#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QPushButton>
#include <QTimer>

#include "app/gui/capture/source_model.h"
#include "app/gui/support/external_editor.h"
#include "app/gui/support/theme.h"
#include "app/gui/support/widgets.h"
#include "core/base/error.h"

namespace overlapse::gui {
namespace {

class SourcePane : public QWidget {
public:
  explicit SourcePane(CaptureDocument& document)
      : document_(&document),
        frames_(new QComboBox),
        open_(new QPushButton("Open in editor")),
        remark_(paragraph({}, "quiet")),
        choose_(new QPushButton("Choose the folder…")),
        model_(new SourceModel(this)),
        lines_(listTable(model_, "source")) {
    frames_->setObjectName("stack");
    frames_->setAccessibleName("Stack");
    frames_->setToolTip("The whole stack, the innermost frame first");
    frames_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    frames_->setMaxVisibleItems(24);
    open_->setObjectName("openInEditor");
    remark_->setObjectName("sourceRemark");
    choose_->setObjectName("chooseSources");
    setUpLines();

    auto* top = boxOf<QHBoxLayout>(nullptr, {8, 5, 8, 0}, 6);
    top->addWidget(frames_, 1);
    top->addWidget(open_);
    auto* notice = boxOf<QHBoxLayout>(nullptr, {10, 0, 8, 0}, 8);
    notice->addWidget(remark_, 1);
    notice->addWidget(choose_, 0, Qt::AlignTop);
    auto* layout = boxOf<QVBoxLayout>(this, {}, 2);
    layout->addLayout(top);
    layout->addLayout(notice);
    layout->addWidget(lines_, 1);
    layout->addStretch(0);

    connect(document_, &CaptureDocument::stackChanged, this, &SourcePane::showStack);
    connect(document_, &CaptureDocument::partChanged, this, &SourcePane::showStack);
    connect(document_, &CaptureDocument::findingsChanged, this, &SourcePane::showFrame);
    connect(document_, &CaptureDocument::sourcesChanged, this, &SourcePane::showFrame);
    connect(frames_, &QComboBox::activated, this, &SourcePane::showFrame);
    connect(open_, &QPushButton::clicked, this, &SourcePane::edit);
    connect(choose_, &QPushButton::clicked, this, [this] {
      const QString folder =
          QFileDialog::getExistingDirectory(this, "The folder with the program's source files");
      if (!folder.isEmpty()) document_->chooseSourceFolder(pathOf(folder));
    });
    showStack();
  }

protected:
  void resizeEvent(QResizeEvent* /*event*/) override { QTimer::singleShot(0, this, &SourcePane::centre); }

private:
  [[nodiscard]] const Trace& trace() const { return *document_->part()->trace; }
  [[nodiscard]] Frame frame() const {
    return frames_->currentIndex() < 0 ? Frame{} : trace().stacks[StackId{frames_->currentData().toUInt()}];
  }
  [[nodiscard]] const SourceText* text() const {
    return frame().line == 0 ? nullptr : document_->sources().find(trace(), frame().file);
  }

  void setUpLines() {
    QFont font = codeFont();
    font.setPixelSize(12);
    lines_->setFont(font);
    lines_->setTextElideMode(Qt::ElideNone);
    lines_->setAutoScroll(false);
    lines_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    lines_->verticalHeader()->setDefaultSectionSize(QFontMetrics(font).height() + 3);
    QHeaderView* header = lines_->horizontalHeader();
    header->setMinimumSectionSize(1);
    header->setDefaultSectionSize(QFontMetrics(font).horizontalAdvance("100%") + 18);
    header->setStretchLastSection(true);
  }

  void showStack() {
    frames_->clear();
    for (StackId level = document_->stack(); level != StackId::None; level = trace().stacks.callerOf(level)) {
      const Frame& own = trace().stacks[level];
      frames_->addItem(qt(own.line == 0 ? functionLabel(own) + "   " + placeLabel(own)
                                        : placeLabel(own) + "   " + functionLabel(own)),
                       number(level));
      if (own.owner == Owner::Platform) {
        frames_->setItemData(frames_->count() - 1, qt(currentPalette().quietText), Qt::ForegroundRole);
      }
    }
    frames_->setCurrentIndex(std::max(frames_->findData(number(trace().sites.of(document_->stack()).line)),
                                      std::min(0, frames_->count() - 1)));
    showFrame();
  }

  [[nodiscard]] QString remark() const {
    const Frame own = frame();
    const QString file = qt(readableName(own.file));
    if (frames_->count() == 0) return "Click an operation, a call or a finding to see its line.";
    if (own.line == 0) {
      return own.owner == Owner::User ? "This frame has no line. Building with -g gives lines."
                                      : "This frame has no line.";
    }
    if (text() == nullptr) {
      return file + " is not under " +
             shownPath(textOf(fs::absolute(document_->sources().folder()).lexically_normal())) + ".";
    }
    return text()->match == SourceText::Match::Changed
               ? file + " has changed since the recording, so its lines may have moved."
               : "";
  }

  void showFrame() {
    const SourceText* own = text();
    model_->show(*document_, frame().file, own);
    remark_->setText(remark());
    remark_->setVisible(!remark_->text().isEmpty());
    choose_->setVisible(frame().line != 0 && !remark_->text().isEmpty());
    open_->setEnabled(own != nullptr && !own->path.empty());
    lines_->setVisible(own != nullptr);
    if (own == nullptr) return;
    const std::size_t longest =
        own->lines.empty() ? 0 : std::ranges::max(own->lines, {}, &std::string::size).size();
    lines_->setColumnWidth(static_cast<int>(SourceModel::Field::Text),
                           (lines_->fontMetrics().horizontalAdvance('0') * static_cast<int>(longest)) + 24);
    lines_->selectRow(static_cast<int>(frame().line) - 1);
    QTimer::singleShot(0, this, &SourcePane::centre);
  }

  void centre() {
    lines_->scrollTo(model_->index(lines_->currentIndex().row(), 0), QAbstractItemView::PositionAtCenter);
  }

  void edit() {
    try {
      openInEditor(text()->path, static_cast<std::uint32_t>(std::max(lines_->currentIndex().row(), 0) + 1));
    } catch (const InputError& error) {
      emit document_->monitor().failed(qt(error.what()));
    }
  }

  CaptureDocument* document_;
  QComboBox* frames_;
  QPushButton* open_;
  QLabel* remark_;
  QPushButton* choose_;
  SourceModel* model_;
  QTableView* lines_;
};

}  // namespace

QWidget* sourcePane(CaptureDocument& document) {
  return new SourcePane(document);
}

}  // namespace overlapse::gui
