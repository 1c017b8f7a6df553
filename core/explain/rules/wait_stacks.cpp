#include "core/explain/fixes/remedy_table.h"
#include "core/explain/rules/rules.h"

namespace overlapse::explain {
namespace {

StackId stackOfMark(const Model& model, NodeIndex mark) {
  return model.trace().calls.info[model.graph()[model.graph().sourceOf(mark, EdgeKind::Launch)].row].stack;
}

/// The operation itself, or else the latest of the marks before it in its stream, that has such an edge.
NodeIndex holderOfEdge(const Graph& graph, NodeIndex node, EdgeKind kind) {
  while (graph.edgeOf(node, kind) == nullptr) {
    node = graph.sourceOf(node, EdgeKind::Stream);
    if (node == kNoNode || graph[node].kind != NodeKind::EventMark) return kNoNode;
  }
  return node;
}

/// Whichever of the two was put into the default stream.
StackId stackInDefaultStream(const Model& model, const Wait& wait) {
  const Trace& trace = model.trace();
  if (trace.streamOf(wait.operation).kind == StreamKind::Default) return trace.stackOf(wait.operation);
  const NodeIndex holder = holderOfEdge(model.graph(), wait.node, EdgeKind::DefaultStream);
  const NodeIndex other =
      holder == kNoNode ? kNoNode : model.graph().sourceOf(holder, EdgeKind::DefaultStream);
  const bool isMark = other != kNoNode && model.graph()[other].kind == NodeKind::EventMark;
  return isMark ? stackOfMark(model, other) : trace.stackOf(wait.blocker().row);
}

StackId stackToChange(const Model& model, const Wait& wait) {
  const Trace& trace = model.trace();
  if (wait.cause == Cause::DefaultStream) return stackInDefaultStream(model, wait);
  if (wait.cause != Cause::DriverBatching && std::holds_alternative<BehindCall>(wait.obstacle)) {
    return trace.calls.info[wait.blocker().row].stack;
  }
  if (infoOf(wait.remedy).line == RemedyInfo::Line::OfBlocker) {
    return trace.stackOf(wait.blocker().row);
  }
  const NodeIndex mark =
      wait.cause == Cause::EventWait ? holderOfEdge(model.graph(), wait.node, EdgeKind::Event) : kNoNode;
  return mark == kNoNode || mark == wait.node ? trace.stackOf(wait.operation) : stackOfMark(model, mark);
}

}  // namespace

bool joinToActivity(const Model& model, Row call, Wait& wait) {
  const Activities::Found& activity = model.whole().activityOf(call);
  if (!activity.goesWhole()) return false;
  std::tie(wait.remedy, wait.place, wait.stack) =
      std::tuple(activity.known->remedy, activity.place(), activity.stack);
  return true;
}

void placeWaitOfOperation(const Model& model, Wait& wait) {
  if (infoOf(wait.remedy).line == RemedyInfo::Line::OfNothing) return;
  const Trace& trace = model.trace();
  const Row call = trace.issuingCall[wait.operation];
  // A pause has its own stack, which says what it belongs to.
  const bool isPause = wait.isHostWork() && !infoOf(wait.remedy).savesCalls;
  if (call != kNoRow && !isPause && joinToActivity(model, call, wait)) return;
  if (wait.stack == StackId::None && !trace.stacks.empty()) wait.stack = stackToChange(model, wait);
  if (call != kNoRow && infoOf(wait.remedy).line == RemedyInfo::Line::OfEachOperation) {
    wait.place =
        model.whole().places().of(wait.stack, trace.calls.info[call].thread, trace.calls.start[call]);
  }
}

}  // namespace overlapse::explain
