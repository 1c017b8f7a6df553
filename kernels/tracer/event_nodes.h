#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "core/trace/records.h"
#include "kernels/tracer/cupti_library.h"

namespace overlapse::tracer {

/// Keeps track of the nodes of CUDA graphs that record an event or wait for one. CUPTI tells that a node was
/// made or cloned, and the call in which that happens tells the rest. Any thread may call it.
class EventNodes {
public:
  struct Node {
    /// An event record or a stream's wait.
    SyncKind kind = SyncKind::EventRecord;
    CUevent event = nullptr;
    std::uint64_t id = 0;
    /// In an executable graph, the node that it is a clone of.
    std::uint64_t original = 0;
    CUgraph graph = nullptr;
  };

  // For any call of the driver.
  void callBegins(CUpti_CallbackId function, const CUpti_CallbackData& call);
  void callEnds(CUpti_CallbackId function, const CUpti_CallbackData& call);

  /// The calling thread's present call adds such a node.
  void expect(SyncKind kind, CUevent event);
  void nodeIsMade(CUgraph graph, std::uint64_t id, std::optional<std::uint64_t> cloneOf);

  /// In the order in which they were made.
  [[nodiscard]] std::vector<Node> of(CUgraphExec executable);

private:
  /// What a thread's present call does.
  struct Making {
    std::optional<Node> expected;
    /// Only while it instantiates a graph.
    std::optional<std::vector<Node>> clones;
  };

  void expect(const CUgraphNodeParams* parameters);
  /// Without an executable graph, in the node's own.
  void setEvent(CUgraphExec executable, CUgraphNode node, CUevent event);
  void update(CUgraphExec executable, CUgraph graph);

  std::mutex mutex_;
  std::map<std::thread::id, Making> making_;
  std::map<std::uint64_t, Node> nodes_;
  std::map<CUgraphExec, std::vector<Node>> executables_;
};

}  // namespace overlapse::tracer
