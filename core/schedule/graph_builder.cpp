
#include "core/schedule/stream_order.h"
#include "core/schedule/thread_order.h"

namespace overlapse::schedule {
namespace {

class GraphBuilder {
public:
  GraphBuilder(Graph& graph, std::span<const Issue> issues)
      : graph_(&graph),
        context_(graph.context),
        trace_(&graph.trace()),
        streams_(graph),
        threads_(graph, issues) {}

  /// The entries of one call, or a single one without a call.
  void add(std::span<const Issue> issues) {
    operations_.clear();
    for (const Issue& issue : issues) {
      if (issue.operation != kNoRow) operations_.push_back(issue.operation);
    }
    if (operations_.size() > 1) {
      std::ranges::stable_sort(operations_, {}, [&](Row row) { return trace_->operations.start[row]; });
    }
    const Row row = issues.front().key.call;
    if (row == kNoRow) {
      streams_.addOperation(operations_.front(), kNoNode);
      return;
    }
    const Row last = issues.back().lastQuery == kNoRow ? row : issues.back().lastQuery;
    addCall({last,
             context_->kindOf(row),
             {trace_->calls.start[row], trace_->calls.end[last]},
             trace_->calls.info[row].thread,
             context_->processOf(row),
             last != row});
  }

private:
  struct Call {
    Row row = kNoRow;
    CallKind kind = CallKind::Other;
    Interval time;
    ThreadId thread{};
    std::uint32_t process = 0;
    bool polls = false;
  };

  void addCall(const Call& call) {
    ThreadOrder::State& thread = threads_[call.thread];
    // The driver's call inside the runtime's is a part of that.
    if (const Recorded& outer = (*graph_)[thread.last];
        outer.onHost() && call.time.start < outer.span.end && call.time.end <= outer.span.end) {
      addWork(call, thread.last);
      return;
    }
    // A thread that issues nothing can still order the work of others.
    if (thread.operations == 0 && !isHostSync(call.kind) && !marksStream(call.kind)) return;

    edges_.clear();
    std::optional<Edge> block = blockByOwnOperation(call);
    if (!block) addWaits(call);
    if (call.polls && edges_.empty()) return;
    const auto waits = static_cast<std::ptrdiff_t>(edges_.size());
    threads_.addEdges(call.thread, call.time.start, edges_);
    std::ranges::rotate(edges_, edges_.begin() + waits);

    Interval issuing = call.time;
    if (block) {
      issuing.end = std::clamp(trace_->operations.start[operations_.front()], call.time.start,
                               std::min(call.time.end, call.time.start + context_->usualLaunch()));
    }
    const NodeIndex node = addHostNode(NodeKind::Call, call, issuing);
    addWork(call, node);
    if (!block) return;

    // An upload from pageable memory returns once its last piece is staged, which is before it ends.
    block->from = graph_->size() - 1;
    block->fromStart = (*graph_)[block->from].time.end > call.time.end + context_->skew();
    edges_ = {{node, EdgeKind::Thread}, *block};
    addHostNode(NodeKind::RestOfCall, call, {issuing.end, call.time.end});
  }

  NodeIndex addHostNode(NodeKind kind, const Call& call, Interval span) {
    const NodeIndex node = graph_->add(kind, call.row, span, edges_);
    threads_.added(call.thread, node);
    const Part& part = context_->part();
    graph_->network.nodes[node].endsWork = graph_->window.last && part.next == kNoRow &&
                                           !threads_[call.thread].helps && span.end <= part.window.end &&
                                           (part.processes.empty() || part.processes.contains(call.process));
    return node;
  }

  void addWork(const Call& call, NodeIndex node) {
    if (marksStream(call.kind)) {
      const auto syncs = context_->syncsOf(call.row);
      for (const Sync* sync : syncs) streams_.addMarks(*sync, node);
      if (syncs.empty() && makesStreamWait(call.kind)) streams_.addUnplacedWait(node);
    }
    if (operations_.empty()) return;
    if (call.kind == CallKind::LaunchGraph) {
      streams_.addGraphLaunch(operations_, context_->syncsOf(call.row), node);
    } else {
      for (const Row operation : operations_) streams_.addOperation(operation, node);
    }
    threads_[call.thread].stream = trace_->operations.info[operations_.back()].stream;
  }

  /// The edge has no source yet.
  [[nodiscard]] std::optional<Edge> blockByOwnOperation(const Call& call) const {
    if (operations_.empty() || call.kind == CallKind::LaunchGraph) return std::nullopt;
    const Shape& shape = trace_->shapeOf(operations_.back());
    const Interval run = trace_->operations.time(operations_.back());
    const bool outlasts = context_->outlasts(call.time, run);
    const bool allBlock = context_->launchesBlock(call.process);
    if (allBlock ? !outlasts : shape.kind == OperationKind::Kernel || run.start >= call.time.end) {
      return std::nullopt;
    }
    const bool isLong = allBlock || call.time.length() > kShortestBlock;
    const bool setsHostMemory = call.kind == CallKind::Memset && (shape.destination == MemoryKind::Pinned ||
                                                                  shape.destination == MemoryKind::Managed);
    if (crossesBus(shape) ? call.kind == CallKind::BlockingCopy
                          : outlasts && isLong && (call.kind == CallKind::BlockingCopy || setsHostMemory)) {
      return Edge{.kind = EdgeKind::BlockingCopy};
    }
    const auto memory = crossesBus(shape) ? hostMemoryOf(shape) : MemoryKind::Device;
    if (memory == MemoryKind::Pageable && (isLong || shape.direction == CopyDirection::DeviceToHost)) {
      return Edge{.kind = EdgeKind::PageableCopy};
    }
    if (allBlock) {
      const bool isSet = context_->platform().variables.contains("CUDA_LAUNCH_BLOCKING");
      return Edge{.kind = EdgeKind::BlockingLaunch,
                  .confidence = isSet ? Confidence::Observed : Confidence::Inferred};
    }
    if (memory != MemoryKind::Unknown || !outlasts || call.time.length() <= context_->latency()) {
      return std::nullopt;
    }
    return Edge{.kind = EdgeKind::PageableCopy, .confidence = Confidence::Inferred};
  }

  /// Unless the call returned before that had ended.
  void waitFor(NodeIndex node, const Call& call, EdgeKind kind) {
    if (node == kNoNode) return;
    const Nanos early = (*graph_)[node].time.end - call.time.end;
    if (early > context_->latency() + context_->skew()) return;
    const bool isMadeToWait = isHostSync(call.kind) || call.kind == CallKind::Release;
    edges_.push_back({node, kind, false, isMadeToWait ? Confidence::Observed : Confidence::Inferred,
                      -std::max(early, Nanos{})});
  }

  void addWaits(const Call& call) {
    if (call.polls) {
      // A loop of queries is a sync if it stopped when an operation had just ended.
      const Interval lastTwo{trace_->calls.start[call.row - 1] - context_->latency(),
                             call.time.end + context_->skew()};
      waitFor(streams_.endedLastIn(lastTwo, call.process), call, EdgeKind::Sync);
    } else if (isHostSync(call.kind)) {
      addSyncEdges(call);
    } else if (call.kind == CallKind::Release) {
      waitForDevice(call, EdgeKind::ImplicitSync);
    } else if (!waitForLaunchQueue(call)) {
      addUnexpectedSync(call);
    }
  }

  // No record says which GPU a call was about. It is the one that the thread issued to last, unless another's
  // work ended just as the call did.
  void waitForDevice(const Call& call, EdgeKind kind) {
    const auto stream = threads_[call.thread].stream;
    const auto joins = streams_.joinDevices(call.process);
    for (const auto& [device, join] : joins) {
      if (joins.size() == 1 || (*graph_)[join].time.end > call.time.start ||
          (stream && trace_->streams[*stream].device == device)) {
        waitFor(join, call, kind);
      }
    }
  }

  void addSyncEdges(const Call& call) {
    const Sync* sync = context_->syncOf(call.row);
    if (call.kind == CallKind::DeviceSync) {
      waitForDevice(call, EdgeKind::Sync);
      streams_.forgetHoldsOf(call.process);
    } else if (call.kind == CallKind::EventSync) {
      if (sync != nullptr) waitFor(streams_.recordOf(*sync), call, EdgeKind::Sync);
    } else if (const auto stream =
                   sync != nullptr && sync->stream ? sync->stream : threads_[call.thread].stream) {
      waitFor(streams_.tailOf(*stream), call, EdgeKind::Sync);
      streams_.forgetHoldOf(*stream);
    }
    // Where the file does not say what a long sync was for, it was for what ended last.
    const Nanos explained = std::max(call.time.start, graph_->readyAfter(edges_));
    if (call.time.end - explained > kShortestBlock) {
      waitFor(streams_.endedLastIn({explained + Nanos(1), call.time.end + context_->skew()}, call.process),
              call, EdgeKind::Sync);
    }
    // It had nothing to wait for, or nothing that is in the graph.
    if (edges_.empty()) edges_.push_back({kOrigin, EdgeKind::Sync});
  }

  /// Returns whether it did wait.
  bool waitForLaunchQueue(const Call& call) {
    if (operations_.empty() || call.kind == CallKind::LaunchGraph) return false;
    const auto edge =
        streams_.roomInLaunchQueue(trace_->operations.info[operations_.front()].stream, call.time);
    if (edge) edges_.push_back(*edge);
    return edge && graph_->readyAfter(edges_) > call.time.start;
  }

  // Any other call has to have spent most of a long time waiting for the device to count as doing so.
  void addUnexpectedSync(const Call& call) {
    // These two can take long for reasons of their own.
    if (call.time.length() <= kShortestInferredWait || call.kind == CallKind::LaunchGraph ||
        call.kind == CallKind::LaunchHostFunction) {
      return;
    }
    const Nanos issued = operations_.empty()
                             ? call.time.end
                             : std::min(call.time.end, trace_->operations.start[operations_.front()]);
    for (const auto& [device, join] : streams_.joinDevices(call.process)) {
      const Nanos drained = (*graph_)[join].time.end;
      if (drained - call.time.start >
              std::max(kShortestInferredWait, scaled(call.time.length(), kLeastInferredShare)) &&
          drained <= issued + context_->skew()) {
        // A small upload returns before it has run, but only once the work ahead of it has.
        const bool copies = call.kind == CallKind::BlockingCopy && !operations_.empty();
        waitFor(join, call, copies ? EdgeKind::BlockingCopy : EdgeKind::ImplicitSync);
      }
    }
  }

  Graph* graph_;
  const Context* context_;
  const Trace* trace_;
  StreamOrder streams_;
  ThreadOrder threads_;
  // Of the call that is being added.
  std::vector<Row> operations_;
  std::vector<Edge> edges_;
};

}  // namespace

Graph buildGraph(const Context& context, const Window& window) {
  const std::vector<Issue> issues = issuesIn(context, window);
  Graph graph{&context,
              window,
              {.begin = window.issued.start,
               .resources = context.resourceCount(),
               .islands = context.islands().size()}};
  for (const Issue& issue : issues) {
    if (issue.operation == kNoRow) continue;
    graph.network.begin = std::min(graph.network.begin, context.trace().operations.start[issue.operation]);
  }
  const Interval begin{graph.network.begin, graph.network.begin};
  graph.recorded.front() = {.span = begin, .time = begin};
  reserveColumn(graph.recorded, (2 * issues.size()) + 1);
  reserveColumn(graph.network.nodes, (2 * issues.size()) + 1);
  reserveColumn(graph.network.edges, 5 * issues.size());

  GraphBuilder builder(graph, issues);
  for (std::size_t first = 0, last = 0; first < issues.size(); first = last) {
    for (++last;
         last < issues.size() && issues[first].key.call != kNoRow && issues[last].key == issues[first].key;) {
      ++last;
    }
    if (const Row soon = issues[std::min(first + kPrefetchAhead, issues.size() - 1)].operation;
        soon != kNoRow) {
      context.prefetch(soon);
    }
    const NodeIndex before = graph.size();
    builder.add(std::span(issues).subspan(first, last - first));
    for (Node& node : std::span(graph.network.nodes).subspan(before)) node.island = issues[first].island;
  }

  return graph;
}

}  // namespace overlapse::schedule
