#include "core/explain/rules/rules.h"
#include "core/schedule/edits.h"

namespace overlapse::explain {
namespace {

/// Whether a node of a graph started only when all nodes before it had ended.
bool followsInChain(const Trace& trace, const Situation& s) {
  if (s.firstOfCall || !s.stream.exists() || s.device.row != s.stream.row) return false;
  // With the edges, a chain can be told from branches that only ran one after the other.
  const GraphNodes::Node* node = trace.nodes.of(trace, s.row);
  return node == nullptr ||
         (node->after.size() == 1 && node->after.front() == trace.shapeOf(s.stream.row).graphNode);
}

/// Whether the call before that operation's own waited for the GPU.
bool followsAWait(const Model& model, NodeIndex operation) {
  const Graph& graph = model.graph();
  const NodeIndex call = graph.sourceOf(operation, EdgeKind::Launch);
  const NodeIndex before = call == kNoNode ? kNoNode : graph.sourceOf(call, EdgeKind::Thread);
  const schedule::Edge* block =
      before == kNoNode || !graph[before].onHost() ? nullptr : graph.blockOf(before);
  return block != nullptr && (block->kind == EdgeKind::Sync || block->kind == EdgeKind::BlockingCopy);
}

}  // namespace

OneStream::OneStream(const Model& model)
    : model_(&model), roundBegan_(model.trace().streams.size(), Nanos::max()) {}

void OneStream::add(const Situation& s, std::vector<Wait>& waits) {
  if (!s.inGraph && model_->spreadsItsWork(s.row)) return;
  if (!s.inGraph) addQueuedCopy(s, waits);
  if (s.stream.exists() && (!s.inGraph || followsInChain(model_->trace(), s))) addQueuedKernel(s, waits);
}

void OneStream::addQueuedKernel(const Situation& s, std::vector<Wait>& waits) const {
  const PartModel& whole = model_->whole();
  if (!s.history->occupancy(s.row) || !s.history->occupancy(s.stream.row) || !whole.isOwnKernel(s.row) ||
      !whole.isOwnKernel(s.stream.row)) {
    return;
  }
  const Occupancy& ahead = *s.history->occupancy(s.stream.row);
  const Interval run = model_->trace().operations.time(s.stream.row);
  // Without calls, only starting at once shows that it was queued.
  if (s.call == kNoRow && s.time.start - run.end > kSlack) return;

  if (s.inGraph && run.length() < kShortestBranch) return;
  const Interval queued{s.call == kNoRow ? run.start : std::max(run.start, s.issued),
                        std::min(run.end, s.time.start)};

  const bool leavesRoom =
      s.history->limits().known ? 2 * ahead.blocks <= ahead.capacity : ahead.blocks <= kFewestSms;
  if (queued.end <= queued.start || !leavesRoom || s.history->crowdingBefore(queued.end, s.row)) return;
  model_->severalStreams(s.row).forEachGapIn(queued, [&](Interval gap) {
    appendTo(waits, {.time = gap,
                     .operation = s.row,
                     .obstacle = BehindOperation{s.stream.row},
                     .cause = Cause::SingleStream,
                     .remedy = s.inGraph ? Remedy::BranchGraph : Remedy::SpreadKernels,
                     .confidence = Confidence::Inferred,
                     .node = s.node});
  });
}

// The first operation of a round could have started when that of the round before had ended.
void OneStream::addQueuedCopy(const Situation& s, std::vector<Wait>& waits) {
  const Trace& trace = model_->trace();
  Nanos& began = roundBegan_[number(trace.operations.info[s.row].stream)];
  if (!s.stream.exists()) {
    began = s.time.end;
    return;
  }
  if (schedule::stageOf(trace.shapeOf(s.row)) >= schedule::stageOf(trace.shapeOf(s.stream.row))) return;
  const Nanos since = std::exchange(began, s.time.end);
  const Row copy = crossesBus(trace.shapeOf(s.row)) ? s.row : s.stream.row;
  // A host that waits for each round could have issued the next at once, if its copies are pinned.
  const bool hostWaited = crossesBus(trace.shapeOf(copy)) &&
                          hostMemoryOf(trace.shapeOf(copy)) == MemoryKind::Pinned &&
                          followsAWait(*model_, s.node);
  const Interval queued{hostWaited ? since : std::max(since, s.issued),
                        std::min(s.stream.time, s.time.start)};
  if (queued.end <= queued.start || trace.operations.time(copy).length() < kShortestBlock ||
      model_->throughFramework(s.node)) {
    return;
  }
  model_->severalStreams(s.row).forEachGapIn(queued, [&](Interval gap) {
    appendTo(waits, {.time = gap,
                     .operation = s.row,
                     .obstacle = BehindOperation{s.stream.row},
                     .cause = Cause::SingleStream,
                     .remedy = Remedy::PipelineCopies,
                     .confidence = Confidence::Inferred,
                     .node = s.node});
  });
}

}  // namespace overlapse::explain
