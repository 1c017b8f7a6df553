#pragma once

#include <unordered_map>

#include "core/schedule/context.h"

namespace overlapse::schedule {

enum class NodeKind : std::uint8_t {
  /// A call, or a loop of queries. Calls that neither issue, order nor wait count as the host's own work.
  Call,
  /// What is left of a call after it has issued its operation, if it waits for that.
  RestOfCall,
  Operation,
  /// An event record, a write of a value, a wait for either, or a host function, in its stream.
  EventMark,
  /// It ends when several others have: all work of a GPU, or all nodes of a CUDA graph.
  Join,
};

/// What a node stands for.
struct Recorded {
  NodeKind kind = NodeKind::Join;
  /// Of the call or the operation. For a mark or a join, of the operation that ends last before it, if any.
  Row row = kNoRow;
  /// As the trace has it.
  Interval span;
  /// As the network gives it back. A call starts when it has done waiting, and an operation when it gets its
  /// resource.
  Interval time;

  [[nodiscard]] bool onHost() const { return kind == NodeKind::Call || kind == NodeKind::RestOfCall; }
};

/// The calls of one window and their operations, in order of issue, with what each had to wait for.
/// Operations that were issued earlier and had not ended are in it too. Once calibrated, and simulated as it
/// is, it gives the recorded times.
struct Graph {
  const Context* context = nullptr;
  Window window;
  Network network;
  /// By node.
  std::vector<Recorded> recorded{1};
  /// The operations that come next after a host function or a wait for a value, also by way of events, each
  /// with the latest such call. No record says when those let the stream go on.
  std::unordered_map<NodeIndex, NodeIndex> holds;

  [[nodiscard]] const Trace& trace() const { return context->trace(); }
  [[nodiscard]] NodeIndex size() const { return network.size(); }
  [[nodiscard]] const Recorded& operator[](NodeIndex node) const { return recorded[node]; }

  /// The first edge of that kind that leads to the node; null if there is none.
  [[nodiscard]] const Edge* edgeOf(NodeIndex node, EdgeKind kind) const;

  /// The node that such an edge comes from, or kNoNode.
  [[nodiscard]] NodeIndex sourceOf(NodeIndex node, EdgeKind kind) const;
  /// The edge that says why a call can block; null if it cannot. No rule decides that again.
  [[nodiscard]] const Edge* blockOf(NodeIndex call) const;
  /// When all those edges let a node go, by the recorded times.
  [[nodiscard]] Nanos readyAfter(std::span<const Edge> edges) const;
  /// When the work ended, as the trace has it.
  [[nodiscard]] Nanos recordedEnd() const;
  /// The host's own work before a call.
  [[nodiscard]] Interval hostWorkBefore(NodeIndex call) const;

  NodeIndex add(NodeKind kind, Row row, Interval span, std::span<const Edge> edges);
  /// A mark or a join, which takes no time.
  NodeIndex addInstant(NodeKind kind, std::span<const Edge> edges);
};

/// An operation whose call is not in the graph waits only for its stream. It is not calibrated yet.
Graph buildGraph(const Context& context, const Window& window);

}  // namespace overlapse::schedule
