#include "core/schedule/graph_order.h"

namespace overlapse::schedule {

const std::vector<Edge>& GraphOrder::edgesOfNext(Row operation) {
  const Trace& trace = graph_->trace();
  const Interval time = trace.operations.time(operation);
  for (; !running_.empty() && running_.top().first <= time.start; running_.pop()) {
    endedLast_ = running_.top().second;
  }
  edges_.clear();
  const GraphNodes::Node* known = trace.nodes.of(trace, operation);
  if (known == nullptr) {
    if (endedLast_ != kNoNode) edges_.push_back({endedLast_, EdgeKind::InGraph});
    return edges_;
  }
  for (const std::uint64_t id : known->after) {
    if (const NodeIndex other = nodeOf(id); other != kNoNode && (*graph_)[other].time.end <= time.end) {
      edges_.push_back({other, EdgeKind::InGraph});
    }
  }
  // The driver deals a graph's branches out to a few streams of its own, where they take turns.
  const auto ahead = lastOfStream_.find(trace.operations.info[operation].stream);
  if (ahead != lastOfStream_.end()) {
    const Nanos free = (*graph_)[ahead->second].time.end;
    if (free <= time.start && free > graph_->readyAfter(edges_)) {
      edges_.push_back({ahead->second, EdgeKind::Stream});
    }
  }
  return edges_;
}

void GraphOrder::added(NodeIndex node) {
  const Trace& trace = graph_->trace();
  const Row operation = (*graph_)[node].row;
  running_.emplace((*graph_)[node].time.end, node);
  if (trace.graphNodes.empty()) return;
  if (const auto id = trace.shapeOf(operation).graphNode) nodes_[*id] = node;
  lastOfStream_[trace.operations.info[operation].stream] = node;
}

}  // namespace overlapse::schedule
