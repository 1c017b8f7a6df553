#include "kernels/runner/graph.h"

namespace overlapse::runner {

OwnedGraph captureGraph(std::span<const OwnedStream> streams, const std::function<void()>& issue) {
  const OwnedEvent link = createEvent(false);
  const auto order = [&](const OwnedStream& first, const OwnedStream& then) {
    check(cudaEventRecord(link.get(), first.get()), "cudaEventRecord");
    check(cudaStreamWaitEvent(then.get(), link.get(), 0), "cudaStreamWaitEvent");
  };
  const OwnedStream& origin = streams.front();
  // Relaxed, since a kernel's first launch also looks it up and loads it.
  check(cudaStreamBeginCapture(origin.get(), cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
  for (const OwnedStream& other : streams.subspan(1)) order(origin, other);
  issue();
  for (const OwnedStream& other : streams.subspan(1)) order(other, origin);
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
