#include "core/schedule/critical_path.h"

#include <unordered_map>

namespace overlapse::schedule {
namespace {

/// The nodes that need a resource, by the time of their end.
using NodesByEnd = std::unordered_multimap<Nanos::rep, NodeIndex>;

NodeIndex lastWaitedFor(const Graph& graph, const NodesByEnd& byEnd, NodeIndex node) {
  const Network& network = graph.network;
  if (const MeetingIndex meeting = network.nodes[node].meeting;
      meeting != kNoMeeting && network.meetings[meeting].back() != node) {
    return network.meetings[meeting].back();
  }
  const auto edges = network.edgesOf(node);
  const Nanos start = graph[node].time.start;
  // An operation that waited for room started when another of its resource ended.
  if (graph.readyAfter(edges) < start) {
    for (auto [other, last] = byEnd.equal_range(start.count()); other != last; ++other) {
      if (network.nodes[other->second].resource == network.nodes[node].resource) return other->second;
    }
  }
  const auto last = std::ranges::max_element(
      edges, {}, [&](const Edge& edge) { return edge.readyAfter(graph[edge.from].time); });
  return last == edges.end() ? kOrigin : last->from;
}

}  // namespace

std::vector<Item> criticalPathOf(const Graph& graph) {
  const Network& network = graph.network;
  NodeIndex node = kOrigin;
  NodesByEnd byEnd;
  for (NodeIndex i = 0; i < graph.size(); ++i) {
    if (network.nodes[i].endsWork && graph[i].time.end >= graph[node].time.end) node = i;
    if (network.nodes[i].resource != kNoResource) byEnd.emplace(graph[i].time.end.count(), i);
  }

  std::vector<Item> path;
  for (std::vector<bool> seen(graph.size()); node != kOrigin && !seen[node];
       node = lastWaitedFor(graph, byEnd, node)) {
    seen[node] = true;
    const Item item{graph[node].onHost() ? SpanKind::Call : SpanKind::Operation, graph[node].row};
    if ((graph[node].onHost() || graph[node].kind == NodeKind::Operation) &&
        (path.empty() || path.back() != item)) {
      path.push_back(item);
    }
  }
  return path;
}

}  // namespace overlapse::schedule
