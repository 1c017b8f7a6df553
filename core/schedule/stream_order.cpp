#include "core/schedule/stream_order.h"

#include <ranges>

namespace overlapse::schedule {

StreamOrder::StreamOrder(Graph& graph) : graph_(&graph), streams_(graph.trace().streams.size()) {}

StreamOrder::StreamState& StreamOrder::stateOf(StreamId stream) {
  StreamState& state = streams_[number(stream)];
  if (state.process != nullptr) return state;
  const Stream& own = graph_->trace().streams[stream];
  state.process = &processes_[own.process];
  state.process->streams.push_back(stream);
  state.device = &state.process->devices[own.device];
  state.context = &contexts_[{own.process, own.device, own.context}];
  return state;
}

bool StreamOrder::endedBefore(NodeIndex node, Interval operation) const {
  return endOf(node) <= std::min(operation.start + kSlack, operation.end);
}

void StreamOrder::append(StreamId stream, NodeIndex node) {
  StreamState& state = stateOf(stream);
  const bool isWork = (*graph_)[node].kind != NodeKind::EventMark;
  // Kernels of one stream can overlap. What follows waits for the one that ends last.
  if (isWork && state.lastWork != kNoNode && endOf(state.lastWork) > endOf(node)) return;
  state.tail = node;
  if (isWork) {
    state.lastWork = node;
    state.waits = false;
    if (!std::exchange(state.changedSinceJoin, true)) state.device->changed.push_back(stream);
  }
  const StreamKind kind = graph_->trace().streams[stream].kind;
  if (kind == StreamKind::Default) {
    state.context->lastDefault = node;
  } else if (kind != StreamKind::NonBlocking && !std::exchange(state.changedSinceDefault, true)) {
    state.context->blocking.push_back(stream);
  }
}

void StreamOrder::addStreamEdge(const StreamState& state, Interval operation) {
  // With programmatic dependent launch, a kernel starts before the one ahead has ended.
  if (state.tail != state.lastWork && endedBefore(state.tail, operation)) {
    edges_.push_back({state.tail, EdgeKind::Stream});
  } else if (state.lastWork != kNoNode && endOf(state.lastWork) <= operation.end) {
    edges_.push_back({state.lastWork, EdgeKind::Stream});
  }
}

void StreamOrder::addDefaultStreamEdges(StreamId stream, std::optional<Interval> operation) {
  StreamState& state = stateOf(stream);
  const auto& streams = graph_->trace().streams;
  // A stream of unknown kind is taken to be a blocking one only where the times show it.
  const auto add = [&](NodeIndex from, StreamId other) {
    const bool known = streams[other].kind == StreamKind::Blocking;
    if (operation ? endedBefore(from, *operation) &&
                        (known || endOf(from) >= operation->start - graph_->context->latency())
                  : known) {
      edges_.push_back({from, EdgeKind::DefaultStream});
    }
  };
  if (streams[stream].kind == StreamKind::Default) {
    for (const StreamId other : state.context->blocking) {
      add(tailOf(other), other);
      streams_[number(other)].changedSinceDefault = false;
    }
    state.context->blocking.clear();
  } else if (const NodeIndex last = state.context->lastDefault;
             streams[stream].kind != StreamKind::NonBlocking &&
             std::exchange(state.afterDefault, last) != last) {
    add(last, stream);
  }
}

void StreamOrder::addHardwareQueueEdge(Row operation) {
  const auto& operations = graph_->trace().operations;
  const Operation& own = operations.info[operation];
  if (own.queue == QueueId::Unknown || graph_->trace().shapeOf(operation).kind != OperationKind::Kernel) {
    return;
  }
  StreamState& state = stateOf(own.stream);
  if (state.queue == nullptr || state.queue->first != own.queue) {
    state.queue = &*state.context->queues.try_emplace(own.queue).first;
  }
  const NodeIndex ahead = std::exchange(state.queue->second, graph_->size());
  if (ahead == kOrigin) return;
  const Recorded& other = (*graph_)[ahead];
  if (operations.info[other.row].stream != own.stream && other.span.start <= operations.start[operation]) {
    edges_.push_back({ahead, EdgeKind::HardwareQueue, true});
  }
}

// An operation that started as soon as it was issued keeps its own lag. Any other gets the usual one, which
// counts should an edit clear its way.
void StreamOrder::addLaunchEdge(Interval operation, NodeIndex call) {
  if (call == kNoNode) return;
  const Context& context = *graph_->context;
  const Interval issuing = (*graph_)[call].time;
  const Nanos ready = operation.start - context.usualGap();
  const Nanos lag = ready - issuing.end;
  if (ready < issuing.start) {
    edges_.push_back(
        {.from = call, .kind = EdgeKind::Launch, .fromStart = true, .lag = ready - issuing.start});
    return;
  }
  const bool prompt = lag <= context.latency() && graph_->readyAfter(edges_) < issuing.end + kUsualLaunchLag;
  edges_.push_back(Edge::afterEnd(call, EdgeKind::Launch, prompt ? lag : std::min(lag, kUsualLaunchLag)));
}

void StreamOrder::addLikelyEventEdge(Row operation) {
  const Trace& trace = graph_->trace();
  const StreamId stream = trace.operations.info[operation].stream;
  const StreamState& state = stateOf(stream);
  if (!state.waits && state.process->unplacedWait <= (state.lastWork == kNoNode ? kOrigin : state.lastWork)) {
    return;
  }
  const Interval time = trace.operations.time(operation);
  const Nanos since = time.start - graph_->context->latency();
  if (graph_->readyAfter(edges_) >= since) return;
  const NodeIndex ended =
      endedLastIn({since, std::min(time.start + kSlack, time.end)}, trace.streams[stream].process, stream);
  if (ended != kNoNode) edges_.push_back({ended, EdgeKind::LikelyEvent});
}

NodeIndex StreamOrder::holdAhead() const {
  NodeIndex latest = kOrigin;
  if (markHolds_.empty()) return latest;
  for (const Edge& edge : edges_) {
    if (const auto hold = markHolds_.find(edge.from); hold != markHolds_.end()) {
      latest = std::max(latest, hold->second);
    }
  }
  return latest;
}

NodeIndex StreamOrder::addOperationNode(Row operation) {
  if (const NodeIndex hold = holdAhead(); hold != kOrigin) graph_->holds[graph_->size()] = hold;
  return graph_->add(NodeKind::Operation, operation, graph_->trace().operations.time(operation), edges_);
}

NodeIndex StreamOrder::addMarkNode() {
  if (const NodeIndex hold = holdAhead(); hold != kOrigin) markHolds_[graph_->size()] = hold;
  return graph_->addInstant(NodeKind::EventMark, edges_);
}

NodeIndex StreamOrder::addOperation(Row operation, NodeIndex call) {
  const Interval time = graph_->trace().operations.time(operation);
  const StreamId stream = graph_->trace().operations.info[operation].stream;
  StreamState& state = stateOf(stream);
  edges_.clear();
  addStreamEdge(state, time);
  if (call != kNoNode) addDefaultStreamEdges(stream, time);
  addLaunchEdge(time, call);
  addLikelyEventEdge(operation);
  if (call != kNoNode) addHardwareQueueEdge(operation);
  const NodeIndex node = addOperationNode(operation);
  append(stream, node);
  if (state.lastWork == node) state.operations.push_back(node);
  return node;
}

// What follows a graph in its stream waits for all of its nodes, whichever streams those ran on.
void StreamOrder::addGraphLaunch(std::span<const Row> operations, std::span<const Sync* const> events,
                                 NodeIndex call) {
  const Trace& trace = graph_->trace();
  const Spans<Operation>& all = trace.operations;
  std::vector<StreamId> streams;
  for (const Row row : operations) streams.push_back(all.info[row].stream);
  std::ranges::sort(streams);
  streams.erase(std::ranges::unique(streams).begin(), streams.end());

  edges_.clear();
  for (const StreamId stream : streams) {
    addStreamEdge(stateOf(stream), all.time(operations.front()));
    addDefaultStreamEdges(stream, all.time(operations.front()));
  }
  if (trace.shapeOf(operations.front()).kind == OperationKind::Graph) {
    std::vector<std::uint64_t> nodes;
    for (const Sync* event : events) nodes.push_back(event->graphNode.value_or(0));
    addEventEdges(events, nodes, all.time(operations.front()));
  }
  addLaunchEdge(all.time(operations.front()), call);
  addLikelyEventEdge(operations.front());
  const std::vector<Edge> entry = edges_;

  const NodeIndex first = graph_->size();
  std::vector<bool> followed(operations.size());
  GraphOrder order(*graph_);
  for (const Row row : operations) {
    const std::vector<Edge>& inner = order.edgesOfNext(row);
    for (const Edge& edge : inner) followed[edge.from - first] = true;
    edges_ = inner.empty() ? entry : inner;
    if (const GraphNodes::Node* node = events.empty() ? nullptr : trace.nodes.of(trace, row)) {
      addEventEdges(events, node->afterEvents, all.time(row));
    }
    order.added(addOperationNode(row));
  }

  edges_.clear();
  for (NodeIndex node = first; node < graph_->size(); ++node) {
    if (!followed[node - first]) edges_.push_back({node, EdgeKind::Join});
  }
  const NodeIndex exit = graph_->addInstant(NodeKind::Join, edges_);
  for (const StreamId stream : streams) {
    append(stream, exit);
    if (StreamState& state = stateOf(stream); state.lastWork == exit) state.operations.push_back(exit);
  }
  // Of a graph that was traced as a whole, only the times can tell when it recorded.
  if (trace.shapeOf(operations.front()).kind != OperationKind::Graph) addRecordsOfGraph(events, order, entry);
}

void StreamOrder::addEventEdges(std::span<const Sync* const> events, std::span<const std::uint64_t> nodes,
                                std::optional<Interval> by) {
  for (const Sync* event : events) {
    if (!waitsOnGpu(event->kind) || std::ranges::count(nodes, event->graphNode) == 0) continue;
    if (const NodeIndex record = recordOf(*event); record != kNoNode && (!by || endedBefore(record, *by))) {
      edges_.push_back({record, EdgeKind::Event});
    }
  }
}

void StreamOrder::addRecordsOfGraph(std::span<const Sync* const> events, const GraphOrder& order,
                                    std::span<const Edge> entry) {
  for (const Sync* event : events) {
    const GraphNodes::Node* node = graph_->trace().nodes.of(*event);
    if (node == nullptr || !isSignal(event->kind) || !event->recording) continue;
    edges_.clear();
    for (const std::uint64_t id : node->after) {
      if (const NodeIndex before = order.nodeOf(id); before != kNoNode) {
        edges_.push_back({before, EdgeKind::InGraph});
      }
    }
    if (edges_.empty()) edges_.assign(entry.begin(), entry.end());
    addEventEdges(events, node->afterEvents, std::nullopt);
    records_[{event->process, *event->recording}] = graph_->addInstant(NodeKind::Join, edges_);
  }
}

NodeIndex StreamOrder::addMark(StreamId stream, NodeIndex call, NodeIndex record, bool ofContext) {
  edges_.clear();
  if (tailOf(stream) != kNoNode) edges_.push_back({tailOf(stream), EdgeKind::Stream});
  if (record != kNoNode) edges_.push_back({record, EdgeKind::Event});
  if (!ofContext) addDefaultStreamEdges(stream, std::nullopt);
  edges_.push_back({call, EdgeKind::Launch, true});
  const NodeIndex mark = addMarkNode();
  append(stream, mark);
  return mark;
}

void StreamOrder::addMarks(const Sync& sync, NodeIndex call) {
  if (!sync.stream) {
    if (waitsOnGpu(sync.kind)) addUnplacedWait(call);
    return;
  }
  switch (sync.kind) {
    case SyncKind::EventRecord:
    case SyncKind::ValueWrite: addSignal(sync, addMark(*sync.stream, call), call); break;
    case SyncKind::ContextRecord: addSignal(sync, addContextRecord(*sync.stream, call), call); break;
    case SyncKind::StreamWaitEvent:
    case SyncKind::ValueWait: addWait(sync, *sync.stream, call); break;
    case SyncKind::ContextWait:
      for (const StreamId stream : streamsOfContext(graph_->trace(), *sync.stream)) {
        addWait(sync, stream, call);
      }
      break;
    case SyncKind::HostFunction: markHolds_[addMark(*sync.stream, call)] = call; break;
    default: break;
  }
}

void StreamOrder::addUnplacedWait(NodeIndex call) {
  processes_[graph_->context->processOf((*graph_)[call].row)].unplacedWait = call;
}

void StreamOrder::addWait(const Sync& sync, StreamId stream, NodeIndex call) {
  const NodeIndex record = recordOf(sync);
  const NodeIndex mark = addMark(stream, call, record, sync.kind == SyncKind::ContextWait);
  StreamState& state = stateOf(stream);
  if (record == kNoNode) state.waits = true;
  if (sync.kind != SyncKind::ValueWait) return;
  // Kernels and the host can write a value too, unseen.
  state.waits = true;
  markHolds_[mark] = call;
  if (record == kNoNode && sync.recording) {
    earlyWaits_.emplace(std::pair(sync.process, *sync.recording), std::pair(stream, state.lastWork));
  }
}

// An edge leads only to a later node. So work that was issued behind a wait and before its write gets none.
void StreamOrder::addSignal(const Sync& sync, NodeIndex mark, NodeIndex call) {
  if (!sync.recording) return;
  const std::pair key(sync.process, *sync.recording);
  records_[key] = mark;
  while (const auto wait = earlyWaits_.extract(key)) {
    const auto [stream, before] = wait.mapped();
    const auto hold = markHolds_.find(tailOf(stream));
    if (stateOf(stream).lastWork == before) {
      addMark(stream, hold == markHolds_.end() ? call : hold->second, mark);
    }
  }
}

NodeIndex StreamOrder::addContextRecord(StreamId one, NodeIndex call) {
  edges_.clear();
  for (const StreamId stream : streamsOfContext(graph_->trace(), one)) {
    if (tailOf(stream) != kNoNode) edges_.push_back({tailOf(stream), EdgeKind::Join});
  }
  edges_.push_back({call, EdgeKind::Launch, true});
  return addMarkNode();
}

void StreamOrder::forgetHoldsOf(std::uint32_t process) {
  std::erase_if(markHolds_, [&](const auto& hold) {
    return graph_->context->processOf((*graph_)[hold.second].row) == process;
  });
}

NodeIndex StreamOrder::recordOf(const Sync& sync) const {
  const auto found = sync.recording ? records_.find({sync.process, *sync.recording}) : records_.end();
  return found == records_.end() ? kNoNode : found->second;
}

NodeIndex StreamOrder::endedLastIn(Interval time, std::uint32_t process,
                                   std::optional<StreamId> except) const {
  const auto own = processes_.find(process);
  if (own == processes_.end()) return kNoNode;
  NodeIndex last = kNoNode;
  for (const StreamId stream :
       own->second.streams | std::views::reverse | std::views::take(kMostStreamsSearched)) {
    const std::vector<NodeIndex>& nodes = streams_[number(stream)].operations;
    if (stream == except || nodes.empty() || endOf(nodes.back()) < time.start) continue;
    const auto after =
        std::ranges::upper_bound(nodes, time.end, {}, [&](NodeIndex node) { return endOf(node); });
    if (after == nodes.begin() || endOf(after[-1]) < time.start) continue;
    last = after[-1];
    time.start = endOf(last);
  }
  return last;
}

std::vector<std::pair<std::uint32_t, NodeIndex>> StreamOrder::joinDevices(std::uint32_t process) {
  std::vector<std::pair<std::uint32_t, NodeIndex>> joins;
  for (auto& [id, device] : processes_[process].devices) {
    if (!device.changed.empty()) {
      edges_.clear();
      if (device.join != kNoNode) edges_.push_back({device.join, EdgeKind::Join});
      for (const StreamId stream : device.changed) {
        edges_.push_back({streams_[number(stream)].lastWork, EdgeKind::Join});
        streams_[number(stream)].changedSinceJoin = false;
      }
      device.changed.clear();
      device.join = graph_->addInstant(NodeKind::Join, edges_);
    }
    if (device.join != kNoNode) joins.emplace_back(id, device.join);
  }
  return joins;
}

std::optional<Edge> StreamOrder::roomInLaunchQueue(StreamId stream, Interval call) const {
  const std::vector<NodeIndex>& nodes = streams_[number(stream)].operations;
  const std::size_t least = call.length() > kLongestLaunch ? kPossiblyFullQueue : kNearlyFullQueue;
  if (nodes.size() <= least) return std::nullopt;
  const Nanos usual = graph_->context->usualLaunch();
  if (call.length() > 2 * usual && endOf(nodes[nodes.size() - least]) > call.end) {
    const auto pending = std::ranges::upper_bound(nodes, call.end - (usual / 2), {},
                                                  [&](NodeIndex node) { return endOf(node); });
    if (pending != nodes.begin() && endOf(pending[-1]) > call.start) {
      // The driver looks for room only now and then, and that is still waiting.
      return Edge::afterEnd(pending[-1], EdgeKind::LaunchQueue,
                            std::max(Nanos{}, call.end - usual - endOf(pending[-1])));
    }
  }
  if (nodes.size() < kLaunchQueue || nodes.size() % kLaunchesPerQueueEdge != 0 ||
      endOf(nodes[nodes.size() - kLaunchQueue]) > call.start) {
    return std::nullopt;
  }
  return Edge{nodes[nodes.size() - kLaunchQueue], EdgeKind::LaunchQueue};
}

}  // namespace overlapse::schedule
