#include "kernels/tracer/host_log.h"

#include "core/base/error.h"
#include "core/base/system.h"

namespace overlapse::tracer {
namespace {

std::optional<std::uint64_t> idOf(CUgraphNode node) {
  std::uint64_t id = 0;
  return node != nullptr && cupti().getGraphNodeId(node, &id) == CUPTI_SUCCESS ? std::optional(id)
                                                                               : std::nullopt;
}

}  // namespace

HostLog::HostLog(bool takesStacks) {
  if (!takesStacks) return;
  try {
    python_ = PythonReader::find();
  } catch (const RunError& error) {
    unreadablePython_ = error.what();
  }
  calls_.emplace(table_, python_ ? &*python_ : nullptr);
  if (python_) sampler_.emplace(table_, *python_);
}

void HostLog::callBegins(Correlation call) {
  // The driver's call within the runtime's has the same id.
  thread_local Correlation latest = Correlation::None;
  if (!calls_ || latest == call) return;
  // The thread may have ended by the time that its records come.
  if (std::exchange(latest, call) == Correlation::None) {
    std::string name = nameOfThread(threadId());
    const std::scoped_lock lock(mutex_);
    if (!name.empty()) threadNames_[threadId()] = std::move(name);
  }
  calls_->keep(call, calls_->ofThisThread());
}

void HostLog::graphChanges(CUpti_CallbackId change, const CUpti_GraphData& graph) {
  const auto id = idOf(graph.node);
  if (!id) return;
  if (change == CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED) {
    const auto before = idOf(graph.dependency);
    const std::scoped_lock lock(mutex_);
    if (before) edges_.push_back({processId(), *before, *id});
    return;
  }
  GraphNode node{.process = processId(), .id = *id};
  if (change == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
    node.cloneOf = idOf(graph.originalNode);
  } else {
    node.stack = calls_ ? calls_->ofThisThread() : StackId::None;
  }
  const std::scoped_lock lock(mutex_);
  nodes_.push_back(node);
}

void HostLog::moveInto(Translator& translator) {
  if (sampler_) translator.add(sampler_->take());
  {
    const std::scoped_lock lock(mutex_);
    translator.add(std::exchange(nodes_, {}), std::exchange(edges_, {}));
    for (const auto& [id, name] : std::exchange(threadNames_, {})) translator.nameThreadIfUnnamed(id, name);
  }
  // Last, so that it has all stacks that the others refer to.
  translator.add(table_);
}

std::string HostLog::note() const {
  return calls_ && calls_->gaveUpOnPython() ? "There are no Python stacks: this Python does not keep its "
                                              "frames as CPython of its version does."
                                            : unreadablePython_;
}

}  // namespace overlapse::tracer
