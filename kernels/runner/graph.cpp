#include "kernels/runner/graph.h"

namespace overlapse::runner {

OwnedGraph captureGraph(std::span<const OwnedStream> streams, const std::function<void()>& issue) {
  const OwnedEvent link = createEvent(false);
  const auto order = [&](const OwnedStream& from, const OwnedStream& to) {
    check(cudaEventRecord(link.get(), from.get()), "cudaEventRecord");
    check(cudaStreamWaitEvent(to.get(), link.get(), 0), "cudaStreamWaitEvent");
  };
  const OwnedStream& origin = streams.front();
  // Relaxed, since a kernel's first launch also looks it up and loads it.
  check(cudaStreamBeginCapture(origin.get(), cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
  for (const OwnedStream& branch : streams.subspan(1)) order(origin, branch);
  issue();
  for (const OwnedStream& branch : streams.subspan(1)) order(branch, origin);
  cudaGraph_t captured = nullptr;
  check(cudaStreamEndCapture(origin.get(), &captured), "cudaStreamEndCapture");
  const Owned<cudaGraph_t, cudaGraphDestroy> description(captured);

  cudaGraphExec_t instance = nullptr;
  check(cudaGraphInstantiate(&instance, captured, 0), "cudaGraphInstantiate");
  OwnedGraph graph(instance);
  check(cudaGraphUpload(instance, origin.get()), "cudaGraphUpload");
  return graph;
}

}  // namespace overlapse::runner
