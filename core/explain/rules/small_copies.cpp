#include "core/explain/rules/small_copies.h"

#include "core/base/units.h"

namespace overlapse::explain {

SmallCopies::SmallCopies(const Model& model) {
  const Graph& graph = model.graph();
  const Trace& trace = model.trace();
  const auto isSmall = [](const Shape& shape) {
    return crossesBus(shape) && !shape.copies && shape.bytes && *shape.bytes <= kLargestSmallCopy;
  };
  if (std::ranges::none_of(trace.shapes, isSmall)) return;

  before_.resize(graph.size(), kNoNode);
  const auto close = [&](std::vector<NodeIndex>& run) {
    for (std::size_t i = 1; i < run.size() && run.size() >= kFewestSmallCopies; ++i) {
      before_[run[i]] = run[i - 1];
    }
    run.clear();
  };
  std::map<std::uint32_t, std::vector<NodeIndex>> runs;
  for (NodeIndex node = 1; node < graph.size(); ++node) {
    if (!model.explains(node)) continue;
    const Shape& shape = trace.shapeOf(graph[node].row);
    std::vector<NodeIndex>& run = runs[trace.streamOf(graph[node].row).process];
    const NodeIndex call = graph.sourceOf(node, EdgeKind::Launch);
    const bool joins =
        isSmall(shape) && call != kNoNode && model.whole().kindOf(graph[call].row) != CallKind::LaunchGraph;
    if (!run.empty() && (!joins || trace.shapeOf(graph[run.back()].row).direction != shape.direction)) {
      close(run);
    }
    if (joins) run.push_back(node);
  }
  for (auto& [process, run] : runs) close(run);
}

}  // namespace overlapse::explain
