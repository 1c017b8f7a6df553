#include "app/gui/capture/breakdown_pane.h"

#include <QComboBox>
#include <QHeaderView>
#include <QTreeWidget>

#include "app/gui/capture/table_model.h"
#include "core/base/units.h"

namespace overlapse::gui {
namespace {

constexpr auto kCostColumns = std::to_array<Column>({
    {"Name", "A click shows its source.", 0, false},
    {"GPU time", "The sum of the durations of the operations that it issued.", 8},
    {"Operations", "The kernels, copies and memsets that it issued, or captured into a graph.", 9},
    {"GPU idle", "The time in which the GPU had no work, and the host was in it.", 8},
    {"Syncs", "Its calls that wait for the GPU.", 5},
    {"In syncs", "How long those took.", 8},
});

/// Its children are made when it is first expanded.
class CostItem : public QTreeWidgetItem {
public:
  CostItem(const BreakdownRow& row, const QString& name) : row_(&row) {
    const Cost& cost = row.cost;
    const auto duration = [](Nanos time) { return time == Nanos{} ? "–" : formatDuration(time); };
    const auto count = [](std::uint64_t number) { return number == 0 ? "–" : formatCount(number); };
    setText(0, name);
    setToolTip(0, plainTip(name));
    int column = 0;
    for (const std::string& text : {duration(cost.gpu), count(cost.operations), duration(cost.idle),
                                    count(cost.syncs), duration(cost.inSyncs)}) {
      setText(++column, qt(text));
      setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    if (!row.children.empty()) setChildIndicatorPolicy(ShowIndicator);
  }

  [[nodiscard]] const BreakdownRow& row() const { return *row_; }

  bool operator<(const QTreeWidgetItem& other) const override {
    const auto column = static_cast<std::size_t>(treeWidget()->sortColumn());
    const auto rankOf = [column](const Cost& cost) {
      return std::array{cost.gpu.count(), static_cast<std::int64_t>(cost.operations), cost.idle.count(),
                        static_cast<std::int64_t>(cost.syncs), cost.inSyncs.count()}
          .at(column - 1);
    };
    return column == 0 ? QTreeWidgetItem::operator<(other)
                       : rankOf(row_->cost) < rankOf(dynamic_cast<const CostItem&>(other).row_->cost);
  }

private:
  const BreakdownRow* row_;
};

class BreakdownPane : public QWidget {
public:
  explicit BreakdownPane(CaptureDocument& document)
      : document_(&document),
        grouping_(chooser("grouping", {"By line", "By operator", "By module"})),
        order_(chooser("order", {"Bottom-up", "Top-down"})),
        tree_(new QTreeWidget),
        job_(document.monitor()) {
    order_->setToolTip(
        plainTip("Bottom-up lists the innermost first, each with its callers under it. Top-down begins with "
                 "the outermost."));
    setUpTree();
    auto* choosers = boxOf<QVBoxLayout>(nullptr, {10, 6, 0, 0}, 4);
    choosers->addWidget(grouping_);
    choosers->addWidget(order_);
    choosers->addStretch(1);
    auto* layout = boxOf<QHBoxLayout>(this, {}, 6);
    layout->addLayout(choosers);
    layout->addWidget(tree_, 1);

    connect(document_, &CaptureDocument::findingsChanged, this, &BreakdownPane::refresh);
    connect(document_, &CaptureDocument::sourcesChanged, this, &BreakdownPane::refresh);
    connect(tree_, &QTreeWidget::itemExpanded, this, [this](QTreeWidgetItem* item) {
      if (item->childCount() == 0) addRows(*item, dynamic_cast<CostItem&>(*item).row().children);
    });
    connect(tree_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
      if (item != nullptr) document_->showSource(dynamic_cast<CostItem&>(*item).row().stack);
    });
  }

protected:
  void showEvent(QShowEvent* /*event*/) override {
    if (stale_) refresh();
  }

private:
  QComboBox* chooser(const char* name, const QStringList& choices) const {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->addItems(choices);
    connect(box, &QComboBox::currentIndexChanged, this, &BreakdownPane::refresh);
    return box;
  }

  void setUpTree() {
    tree_->setObjectName("breakdown");
    tree_->setAccessibleName("Costs by code");
    tree_->setUniformRowHeights(true);
    tree_->setIndentation(14);
    tree_->setColumnCount(kCostColumns.size());
    for (int i = 0; const Column& column : kCostColumns) {
      tree_->headerItem()->setText(i, column.title);
      tree_->headerItem()->setToolTip(i, plainTip(column.help));
      tree_->headerItem()->setTextAlignment(
          i, (column.numeric ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
      tree_->setColumnWidth(i++, (fontMetrics().horizontalAdvance('0') * column.width) + 12);
    }
    tree_->header()->setStretchLastSection(false);
    tree_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    tree_->setSortingEnabled(true);
    tree_->sortByColumn(1, Qt::DescendingOrder);
  }

  void refresh() {
    job_.abandon();
    {
      const QSignalBlocker quiet(tree_);
      tree_->clear();
    }
    stale_ = !isVisible() || !document_->findings().explanation;
    if (stale_) return;
    job_.start(
        "Adding up",
        [trace = document_->part()->trace, costs = document_->findings().costs, by = grouping(),
         order = static_cast<TreeOrder>(order_->currentIndex())](const Watch&) {
          return breakdownOf(*trace, costs, by, order);
        },
        [this](std::vector<BreakdownRow> rows) {
          rows_ = std::move(rows);
          addRows(*tree_->invisibleRootItem(), rows_);
        });
  }

  [[nodiscard]] Grouping grouping() const { return static_cast<Grouping>(grouping_->currentIndex()); }

  [[nodiscard]] std::string nameOf(const BreakdownRow& row) const {
    const Trace& trace = *document_->part()->trace;
    if (row.isShapes) return printable(trace.stacks[row.stack].shapes);
    std::string name = breakdownLabel(trace, row.stack, grouping());
    if (grouping() != Grouping::Line || row.stack == StackId::None || trace.stacks[row.stack].line == 0) {
      return name;
    }
    const std::string code = document_->sources().lineOf(trace, trace.stacks[row.stack]);
    if (const std::string callees = calleesLabel(trace, row); !callees.empty()) {
      return name + " → " + callees + (code.empty() ? "" : "   ") + code;
    }
    return name + "   " + (code.empty() ? "in " + functionLabel(trace.stacks[row.stack]) : code);
  }

  void addRows(QTreeWidgetItem& parent, std::span<const BreakdownRow> rows) const {
    QList<QTreeWidgetItem*> items;
    for (const BreakdownRow& row : rows) items.append(new CostItem(row, qt(nameOf(row))));
    parent.addChildren(items);
    // A chain of single callers is opened at once.
    if (items.size() == 1) items.front()->setExpanded(true);
  }

  CaptureDocument* document_;
  QComboBox* grouping_;
  QComboBox* order_;
  QTreeWidget* tree_;
  std::vector<BreakdownRow> rows_;
  bool stale_ = true;
  BackgroundJob job_;
};

}  // namespace

QWidget* breakdownPane(CaptureDocument& document) {
  return new BreakdownPane(document);
}

}  // namespace overlapse::gui
