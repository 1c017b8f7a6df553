#include "kernels/tracer/event_nodes.h"

#include <algorithm>
#include <utility>

#include "kernels/tracer/driver_arguments.h"

namespace overlapse::tracer {
namespace {

/// Null unless the node is one for an event.
CUevent eventIn(const CUgraphNodeParams* node) {
  if (node == nullptr) return nullptr;
  // NOLINTBEGIN(cppcoreguidelines-pro-type-union-access)
  if (node->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) return node->eventRecord.event;
  return node->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT ? node->eventWait.event : nullptr;
  // NOLINTEND(cppcoreguidelines-pro-type-union-access)
}

bool instantiates(CUpti_CallbackId function) {
  switch (function) {
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz: return true;
    default: return false;
  }
}

}  // namespace

void EventNodes::callBegins(CUpti_CallbackId function, const CUpti_CallbackData& call) {
  switch (function) {
    case CUPTI_DRIVER_TRACE_CBID_cuGraphAddEventRecordNode:
      expect(SyncKind::EventRecord, argumentsOf<cuGraphAddEventRecordNode_params>(call).event);
      break;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphAddEventWaitNode:
      expect(SyncKind::StreamWaitEvent, argumentsOf<cuGraphAddEventWaitNode_params>(call).event);
      break;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode:
      expect(argumentsOf<cuGraphAddNode_params>(call).nodeParams);
      break;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode_v2:
      expect(argumentsOf<cuGraphAddNode_v2_params>(call).nodeParams);
      break;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphDestroy: {
      const std::scoped_lock lock(mutex_);
      std::erase_if(nodes_, [&](const auto& node) {
        return node.second.graph == argumentsOf<cuGraphDestroy_params>(call).hGraph;
      });
      break;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy: {
      const std::scoped_lock lock(mutex_);
      executables_.erase(argumentsOf<cuGraphExecDestroy_params>(call).hGraphExec);
      break;
    }
    default:
      if (!instantiates(function)) break;
      const std::scoped_lock lock(mutex_);
      making_[std::this_thread::get_id()] = {.clones = std::vector<Node>()};
  }
}

void EventNodes::callEnds(CUpti_CallbackId function, const CUpti_CallbackData& call) {
  if (instantiates(function)) {
    const std::scoped_lock lock(mutex_);
    auto own = making_.extract(std::this_thread::get_id());
    if (!succeeded(call)) return;
    CUgraphExec made = *argumentsOf<cuGraphInstantiateWithFlags_params>(call).phGraphExec;
    // One with that handle can have been destroyed while recording was off.
    executables_.erase(made);
    if (own.empty() || !own.mapped().clones || own.mapped().clones->empty()) return;
    std::ranges::sort(executables_[made] = *own.mapped().clones, {}, &Node::original);
    return;
  }
  if (!succeeded(call)) {
    // Polling a stream or an event is no failure, and too frequent for a lock.
    if (resultOf(call) == CUDA_ERROR_NOT_READY) return;
    const std::scoped_lock lock(mutex_);
    making_.erase(std::this_thread::get_id());
    return;
  }
  switch (function) {
    case CUPTI_DRIVER_TRACE_CBID_cuGraphEventRecordNodeSetEvent:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphEventWaitNodeSetEvent: {
      auto [node, event] = argumentsOf<cuGraphEventRecordNodeSetEvent_params>(call);
      setEvent(nullptr, node, event);
      break;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuGraphExecEventRecordNodeSetEvent:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphExecEventWaitNodeSetEvent: {
      auto [executable, node, event] = argumentsOf<cuGraphExecEventRecordNodeSetEvent_params>(call);
      setEvent(executable, node, event);
      break;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetParams: {
      auto [node, parameters] = argumentsOf<cuGraphNodeSetParams_params>(call);
      setEvent(nullptr, node, eventIn(parameters));
      break;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams: {
      auto [executable, node, parameters] = argumentsOf<cuGraphExecNodeSetParams_params>(call);
      setEvent(executable, node, eventIn(parameters));
      break;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2: {
      const auto& given = argumentsOf<cuGraphExecUpdate_v2_params>(call);
      update(given.hGraphExec, given.hGraph);
      break;
    }
    default: break;
  }
}

void EventNodes::expect(SyncKind kind, CUevent event) {
  const std::scoped_lock lock(mutex_);
  making_[std::this_thread::get_id()] = {.expected = Node{kind, event}};
}

void EventNodes::expect(const CUgraphNodeParams* parameters) {
  if (CUevent event = eventIn(parameters)) {
    expect(parameters->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD ? SyncKind::EventRecord
                                                               : SyncKind::StreamWaitEvent,
           event);
  }
}

void EventNodes::nodeIsMade(CUgraph graph, std::uint64_t id, std::optional<std::uint64_t> cloneOf) {
  const std::scoped_lock lock(mutex_);
  const auto own = making_.find(std::this_thread::get_id());
  if (!cloneOf) {
    if (own == making_.end() || !own->second.expected) return;
    nodes_[id] = {own->second.expected->kind, own->second.expected->event, id, id, graph};
    making_.erase(own);
  } else if (const auto original = nodes_.find(*cloneOf); original != nodes_.end()) {
    const Node clone{original->second.kind, original->second.event, id, *cloneOf, graph};
    if (own != making_.end() && own->second.clones) {
      own->second.clones->push_back(clone);
    } else {
      nodes_[id] = clone;
    }
  }
}

std::vector<EventNodes::Node> EventNodes::of(CUgraphExec executable) {
  const std::scoped_lock lock(mutex_);
  const auto found = executables_.find(executable);
  return found == executables_.end() ? std::vector<Node>() : found->second;
}

void EventNodes::setEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  std::uint64_t id = 0;
  if (event == nullptr || cupti().getGraphNodeId(node, &id) != CUPTI_SUCCESS) return;
  const std::scoped_lock lock(mutex_);
  if (executable == nullptr) {
    if (const auto known = nodes_.find(id); known != nodes_.end()) known->second.event = event;
  } else if (const auto known = executables_.find(executable); known != executables_.end()) {
    const auto clone = std::ranges::find(known->second, id, &Node::original);
    if (clone != known->second.end()) clone->event = event;
  }
}

// An update needs a graph that was built the same way. If its nodes for events cannot be paired in order all
// the same, those of the executable graph are no longer known.
void EventNodes::update(CUgraphExec executable, CUgraph graph) {
  const std::scoped_lock lock(mutex_);
  const auto known = executables_.find(executable);
  if (known == executables_.end()) return;
  std::vector<Node> given;
  for (const auto& [id, node] : nodes_) {
    if (node.graph == graph) given.push_back(node);
  }
  if (!std::ranges::equal(given, known->second, {}, &Node::kind, &Node::kind)) {
    executables_.erase(known);
    return;
  }
  for (std::size_t i = 0; i < given.size(); ++i) known->second[i].event = given[i].event;
}

}  // namespace overlapse::tracer
