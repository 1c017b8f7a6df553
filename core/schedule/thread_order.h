#pragma once

#include <unordered_map>

#include "core/schedule/graph.h"
#include "core/schedule/issue_order.h"

namespace overlapse::schedule {

/// The order among the calls of a graph that is being built: within each thread, and between the threads of a
/// process. No trace has what threads wait for outside CUDA, so the second goes by who falls silent when.
class ThreadOrder {
public:
  struct State {
    NodeIndex last = kOrigin;
    /// Where its latest operation went.
    std::optional<StreamId> stream;
    std::size_t operations = 0;
    /// It issues few operations beside the main thread of its process, and is taken to keep pace with that.
    bool helps = true;
  };

  ThreadOrder(const Graph& graph, std::span<const Issue> issues);

  [[nodiscard]] State& operator[](ThreadId thread) { return threads_[number(thread)]; }

  /// Appends the edges for a call that began then. The first has the host's own work as its lag.
  void addEdges(ThreadId thread, Nanos start, std::vector<Edge>& edges);
  void added(ThreadId thread, NodeIndex node);

private:
  /// The threads of a process that last had a node, the latest first.
  using Recent = std::vector<ThreadId>;

  [[nodiscard]] bool silentAt(ThreadId thread, Nanos instant) const;
  [[nodiscard]] bool handsOver(ThreadId from, ThreadId to, Interval gap) const;

  const Graph* graph_;
  std::vector<State> threads_;
  std::unordered_map<std::uint32_t, Recent> recent_;
  std::optional<ThreadId> latest_;
};

}  // namespace overlapse::schedule
