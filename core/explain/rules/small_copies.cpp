#include "core/explain/rules/small_copies.h"

#include <algorithm>
#include <map>

namespace overlapse::explain {
namespace {

bool isSmallCopy(const Shape& shape) {
  return crossesBus(shape) && !shape.copies && shape.bytes && *shape.bytes <= kLargestSmallCopy;
}

/// Small copies that could be one, each with the operation before it.
class CopyRun {
public:
  void addCopy(NodeIndex copy) {
    copies_.emplace_back(copy, std::exchange(latest_, copy));
    kernels_ = 0;
  }

  /// Returns how many have come since the last copy.
  std::size_t addKernel(NodeIndex kernel) {
    latest_ = kernel;
    return ++kernels_;
  }

  [[nodiscard]] NodeIndex latest() const { return copies_.empty() ? kNoNode : latest_; }

  void close(std::vector<SmallCopies::Before>& before) {
    for (std::size_t i = 1; i < copies_.size() && copies_.size() >= kFewestSmallCopies; ++i) {
      before[copies_[i].first] = {copies_[i].second, copies_[i - 1].first};
    }
    copies_.clear();
  }

private:
  std::vector<std::pair<NodeIndex, NodeIndex>> copies_;
  NodeIndex latest_ = kNoNode;
  std::size_t kernels_ = 0;
};

/// The two ways in which a process makes small copies.
struct CopyRuns {
  /// Of one direction, with nothing between them. Their calls may block.
  CopyRun inARow;
  /// Around the short kernels of one piece of the data after another. The host never waits, so no piece can
  /// depend on what it has read of another.
  CopyRun inPieces;
};

}  // namespace

SmallCopies::SmallCopies(const Model& model) {
  const Graph& graph = model.graph();
  const Trace& trace = model.trace();
  if (std::ranges::none_of(trace.shapes, isSmallCopy)) return;

  before_.resize(graph.size());
  std::map<std::uint32_t, CopyRuns> processes;
  for (NodeIndex node = 1; node < graph.size(); ++node) {
    const Row row = graph[node].row;
    if (graph[node].onHost() && (graph.blockOf(node) != nullptr || isHostSync(model.whole().kindOf(row)))) {
      processes[model.whole().processOf(row)].inPieces.close(before_);
    }
    if (!model.explains(node)) continue;
    const Shape& shape = trace.shapeOf(row);
    auto& [inARow, inPieces] = processes[trace.streamOf(row).process];
    const NodeIndex call = graph.sourceOf(node, EdgeKind::Launch);
    const bool isPlain = call != kNoNode && model.whole().kindOf(graph[call].row) != CallKind::LaunchGraph;
    const bool joins = isPlain && isSmallCopy(shape);
    if (inARow.latest() != kNoNode &&
        (!joins || trace.shapeOf(graph[inARow.latest()].row).direction != shape.direction)) {
      inARow.close(before_);
    }
    const bool isShortKernel =
        isPlain && shape.kind == OperationKind::Kernel && graph[node].span.length() < kShortestBlock;
    if (joins) {
      inARow.addCopy(node);
      inPieces.addCopy(node);
    } else if (!isShortKernel || inPieces.addKernel(node) > kMostKernelsOfPiece) {
      inPieces.close(before_);
    }
  }
  for (auto& [process, runs] : processes) {
    runs.inARow.close(before_);
    runs.inPieces.close(before_);
  }
}

}  // namespace overlapse::explain
