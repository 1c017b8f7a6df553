#pragma once

#include "core/schedule/graph_order.h"

namespace overlapse::schedule {

/// CUDA's rules of order among what is put into streams, for a graph that is being built. Everything comes in
/// order of issue. An order that the records contradict gets no edge: the stream was a per-thread one, say.
class StreamOrder {
public:
  explicit StreamOrder(Graph& graph);

  // `call` is kNoNode where the graph does not have it.
  NodeIndex addOperation(Row operation, NodeIndex call);
  /// The operations are in order of start. `events` are the nodes that record events or wait for them.
  void addGraphLaunch(std::span<const Row> operations, std::span<const Sync* const> events, NodeIndex call);

  /// For a record, a write, a wait or a host function.
  void addMarks(const Sync& sync, NodeIndex call);
  /// Any stream of the process may be the one that waits.
  void addUnplacedWait(NodeIndex call);

  // The host has waited for these, so no host function or wait for a value holds them up any more.
  void forgetHoldOf(StreamId stream) { markHolds_.erase(tailOf(stream)); }
  void forgetHoldsOf(std::uint32_t process);

  // These return kNoNode if there is no such work.
  /// The last that the stream was given.
  [[nodiscard]] NodeIndex tailOf(StreamId stream) const { return streams_[number(stream)].tail; }
  /// Where the event that a sync is about was recorded.
  [[nodiscard]] NodeIndex recordOf(const Sync& sync) const;
  /// The operation of the process that ended last within `time`, in any stream but `except`.
  [[nodiscard]] NodeIndex endedLastIn(Interval time, std::uint32_t process,
                                      std::optional<StreamId> except = {}) const;

  /// For each GPU of the process, a node that ends when all that it was given has.
  [[nodiscard]] std::vector<std::pair<std::uint32_t, NodeIndex>> joinDevices(std::uint32_t process);
  /// What a launch into that stream has to wait for, should the launch queue be full.
  [[nodiscard]] std::optional<Edge> roomInLaunchQueue(StreamId stream, Interval call) const;

private:
  struct DeviceState {
    NodeIndex join = kNoNode;
    /// Those that were given work since.
    std::vector<StreamId> changed;
  };

  struct ProcessState {
    std::map<std::uint32_t, DeviceState> devices;
    std::vector<StreamId> streams;
    /// The call of the latest wait for an event whose stream is unknown.
    NodeIndex unplacedWait = kOrigin;
  };

  /// The legacy default stream waits for all blocking streams of its context, and they for it.
  struct ContextState {
    NodeIndex lastDefault = kNoNode;
    /// The blocking streams that were given work since.
    std::vector<StreamId> blocking;
    /// By hardware queue, the latest kernel.
    std::map<QueueId, NodeIndex> queues;
  };

  struct StreamState {
    ProcessState* process = nullptr;
    DeviceState* device = nullptr;
    ContextState* context = nullptr;
    NodeIndex tail = kNoNode;
    /// The same, marks aside.
    NodeIndex lastWork = kNoNode;
    /// The default stream's node that it has waited for.
    NodeIndex afterDefault = kNoNode;
    /// The entry of `queues` that its last kernel used.
    std::pair<const QueueId, NodeIndex>* queue = nullptr;
    /// It waits for an event whose record is unknown.
    bool waits = false;
    bool changedSinceJoin = false;
    bool changedSinceDefault = false;
    std::vector<NodeIndex> operations;
  };

  StreamState& stateOf(StreamId stream);
  [[nodiscard]] Nanos endOf(NodeIndex node) const { return (*graph_)[node].time.end; }
  [[nodiscard]] bool endedBefore(NodeIndex node, Interval operation) const;
  /// The first is for an operation that ran then, or without one for a mark.
  void addDefaultStreamEdges(StreamId stream, std::optional<Interval> operation);
  void addStreamEdge(const StreamState& state, Interval operation);
  void addHardwareQueueEdge(Row operation);
  void addLaunchEdge(Interval operation, NodeIndex call);
  void addLikelyEventEdge(Row operation);
  NodeIndex addMark(StreamId stream, NodeIndex call, NodeIndex record = kNoNode, bool ofContext = false);
  void addWait(const Sync& sync, StreamId stream, NodeIndex call);
  void addSignal(const Sync& sync, NodeIndex mark, NodeIndex call);
  NodeIndex addContextRecord(StreamId one, NodeIndex call);
  /// From the records of the events that those nodes of a graph wait for, if they were made by then.
  void addEventEdges(std::span<const Sync* const> events, std::span<const std::uint64_t> nodes,
                     std::optional<Interval> by);
  void addRecordsOfGraph(std::span<const Sync* const> events, const GraphOrder& order,
                         std::span<const Edge> entry);
  /// The latest that holds up a mark from which one of the edges comes, or kOrigin.
  [[nodiscard]] NodeIndex holdAhead() const;
  // These two add a node with those edges.
  NodeIndex addOperationNode(Row operation);
  NodeIndex addMarkNode();
  void append(StreamId stream, NodeIndex node);

  Graph* graph_;
  std::vector<StreamState> streams_;
  std::map<std::uint32_t, ProcessState> processes_;
  std::map<std::array<std::uint32_t, 3>, ContextState> contexts_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, NodeIndex> records_;
  /// The waits for values whose writes have yet to be issued: each one's stream, and what that had before it.
  std::multimap<std::pair<std::uint32_t, std::uint64_t>, std::pair<StreamId, NodeIndex>> earlyWaits_;
  /// As Graph::holds, for marks.
  std::unordered_map<NodeIndex, NodeIndex> markHolds_;
  /// Of the node that is being added.
  std::vector<Edge> edges_;
};

}  // namespace overlapse::schedule
