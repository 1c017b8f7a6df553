#pragma once

#include <queue>
#include <unordered_map>

#include "core/schedule/graph.h"

namespace overlapse::schedule {

/// The order among the operations of one launch of a CUDA graph, which come in order of start.
class GraphOrder {
public:
  explicit GraphOrder(const Graph& graph) : graph_(&graph) {}

  /// The recorded edges or, for a node without those, one from the node that ended last before it started.
  /// None for a node that waits only for the launch. Valid until the next call.
  const std::vector<Edge>& edgesOfNext(Row operation);
  void added(NodeIndex node);
  /// By CUPTI's id; kNoNode unless it has been added.
  [[nodiscard]] NodeIndex nodeOf(std::uint64_t id) const {
    const auto found = nodes_.find(id);
    return found == nodes_.end() ? kNoNode : found->second;
  }

private:
  using Running = std::pair<Nanos, NodeIndex>;

  const Graph* graph_;
  std::priority_queue<Running, std::vector<Running>, std::greater<>> running_;
  NodeIndex endedLast_ = kNoNode;
  /// By CUPTI's id.
  std::unordered_map<std::uint64_t, NodeIndex> nodes_;
  std::unordered_map<StreamId, NodeIndex> lastOfStream_;
  std::vector<Edge> edges_;
};

}  // namespace overlapse::schedule
