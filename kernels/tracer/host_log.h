#pragma once

#include "kernels/tracer/cupti_library.h"
#include "kernels/tracer/stacks/call_stacks.h"
#include "kernels/tracer/stacks/sampler.h"
#include "kernels/tracer/translator.h"

namespace overlapse::tracer {

/// What CUPTI has no records of: stacks, samples, and how graphs were built. Any thread may call it.
class HostLog {
public:
  explicit HostLog(bool takesStacks);
  // Its members point to each other.
  HostLog(const HostLog&) = delete;
  HostLog& operator=(const HostLog&) = delete;
  ~HostLog() = default;

  // CUPTI calls these two on the program's thread, within its call.
  void callBegins(Correlation call);
  void graphChanges(CUpti_CallbackId change, const CUpti_GraphData& graph);

  // These two are null where there is nothing for them to do.
  [[nodiscard]] CallStacks* callStacks() { return calls_ ? &*calls_ : nullptr; }
  [[nodiscard]] Sampler* sampler() { return sampler_ ? &*sampler_ : nullptr; }

  /// Hands over all that is new.
  void moveInto(Translator& translator);
  /// Why there are no Python stacks; empty if there are, or there is no Python.
  [[nodiscard]] std::string note() const;

private:
  std::optional<PythonReader> python_;
  std::string unreadablePython_;
  StackTable table_;
  std::optional<CallStacks> calls_;
  std::optional<Sampler> sampler_;

  std::mutex mutex_;
  std::vector<GraphNode> nodes_;
  std::vector<GraphEdge> edges_;
  std::map<std::uint32_t, std::string> threadNames_;
};

}  // namespace overlapse::tracer
