#include "kernels/tracer/graph_launches.h"

#include <algorithm>
#include <bit>

#include "kernels/tracer/cupti_library.h"

namespace overlapse::tracer {
namespace {

constexpr std::array kGraphCalls{CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphUpload,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphUpload_ptsz,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy};

/// The arguments that all forms of cuGraphInstantiate begin with.
struct Instantiation {
  CUgraphExec* made = nullptr;
  CUgraph graph = nullptr;
};

/// Nothing for a call that instantiates no graph.
std::optional<std::uint64_t> flagsOfInstantiation(CUpti_CallbackId function, const void* arguments) {
  switch (function) {
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2: return 0;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags:
      return static_cast<const cuGraphInstantiateWithFlags_params*>(arguments)->flags;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz: {
      const auto* given =
          static_cast<const cuGraphInstantiateWithParams_params*>(arguments)->instantiateParams;
      return given == nullptr ? 0 : given->flags;
    }
    default: return std::nullopt;
  }
}

bool launchesGraph(CUpti_CallbackId function) {
  return function == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch ||
         function == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz;
}

/// It is the first argument of all other calls.
CUgraphExec graphOfCall(const CUpti_CallbackData& call) {
  return *static_cast<const CUgraphExec*>(call.functionParams);
}

/// A host that is ahead of the GPU would flush in vain at every launch.
bool isTurnToFlush(std::uint32_t inARow) {
  constexpr std::uint32_t kMostBetweenFlushes = 16;
  return std::has_single_bit(inARow) || inARow % kMostBetweenFlushes == 0;
}

template <typename Record>
void clearIfOverwritten(CUpti_Activity& record, const std::unordered_map<Correlation, Nanos>& overwritten) {
  auto& own = reinterpret_cast<Record&>(record);
  const auto since = overwritten.find(Correlation{own.correlationId});
  if (since != overwritten.end() && Nanos(own.end) > since->second) own.start = own.end = 0;
}

}  // namespace

GraphLaunches::Tools GraphLaunches::Tools::ofCupti(std::function<std::uint32_t(CUgraph)> kernelsOf) {
  const auto switchWhole = [](bool on) {
    return (on ? cupti().activityEnable : cupti().activityDisable)(CUPTI_ACTIVITY_KIND_GRAPH_TRACE) ==
           CUPTI_SUCCESS;
  };
  return {std::move(kernelsOf), switchWhole, [] { cupti().activityFlushAll(0); }, cuptiTime};
}

bool GraphLaunches::follows(CUpti_CallbackDomain domain, CUpti_CallbackId function) {
  return domain == CUPTI_CB_DOMAIN_DRIVER_API && std::ranges::count(kGraphCalls, function) > 0;
}

void GraphLaunches::callBegins(CUpti_CallbackId function, const CUpti_CallbackData& call, bool recording) {
  const Correlation correlation{call.correlationId};
  OpenCall open;
  if (const auto flags = flagsOfInstantiation(function, call.functionParams)) {
    // A kernel can launch it at any time, and the switch would not follow.
    open.forDevice = (*flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0;
    if (!open.forDevice) {
      open.kernels = tools_.kernelsOf(static_cast<const Instantiation*>(call.functionParams)->graph);
    }
    open.whole =
        enter(open.forDevice || open.kernels >= kFewestKernels ? Wish::RatherWhole : Wish::OnlyByNodes);
  } else if (launchesGraph(function) && recording) {
    launchBegins(graphOfCall(call), correlation);
    return;
  } else {
    if (launchesGraph(function)) untracedLaunchBegins(graphOfCall(call));
    open.whole = enter(uploadsForDevice(function, call) ? Wish::RatherWhole : Wish::OnlyByNodes);
  }
  const std::scoped_lock lock(mutex_);
  open_[correlation] = open;
  if (function != CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy) return;
  if (const auto gone = graphs_.extract(graphOfCall(call))) awaited_.erase(gone.mapped().traced);
}

bool GraphLaunches::uploadsForDevice(CUpti_CallbackId function, const CUpti_CallbackData& call) {
  if (function != CUPTI_DRIVER_TRACE_CBID_cuGraphUpload &&
      function != CUPTI_DRIVER_TRACE_CBID_cuGraphUpload_ptsz) {
    return false;
  }
  const std::scoped_lock lock(mutex_);
  const auto graph = graphs_.find(graphOfCall(call));
  return graph != graphs_.end() && graph->second.forDevice;
}

void GraphLaunches::launchBegins(CUgraphExec handle, Correlation correlation) {
  const bool whole = enter(wishFor(handle));
  const Nanos now = tools_.now();
  const std::scoped_lock lock(mutex_);
  Graph& graph = graphs_[handle];
  open_[correlation] = {whole, now, graph.kernels};
  graph.inARow = whole ? 0 : graph.inARow + 1;
  if (whole) {
    longestUntraced_ = std::min(longestUntraced_, graph.tracedAt);
    return;
  }
  awaited_.erase(std::exchange(graph.traced, correlation));
  if (graph.kernels == 0) return;
  awaited_[correlation] = graph.kernels;
  graph.tracedAt = now;
  restsUntil_ = now + (kRestPerKernel * graph.kernels);
  longestUntraced_ = Nanos::max();
}

GraphLaunches::Wish GraphLaunches::wishFor(CUgraphExec handle) {
  const Nanos now = tools_.now();
  std::unique_lock lock(mutex_);
  const Graph graph = graphs_[handle];
  if (graph.kernels == 0 || graph.traced == Correlation::None) return Wish::OnlyByNodes;
  // The graph whose turn it is may never be launched again.
  constexpr Nanos kLongestTurn = std::chrono::seconds(1);
  const bool isDue = now >= restsUntil_ + (graph.tracedAt <= longestUntraced_ ? Nanos{} : kLongestTurn);
  if (!isDue && awaited_.contains(graph.traced) && isTurnToFlush(graph.inARow)) {
    lock.unlock();
    tools_.flush();
    lock.lock();
  }
  if (awaited_.contains(graph.traced)) return Wish::OnlyByNodes;
  return isDue ? Wish::RatherByNodes : Wish::RatherWhole;
}

void GraphLaunches::untracedLaunchBegins(CUgraphExec handle) {
  constexpr Nanos kLongestDelivery = std::chrono::minutes(1);
  std::unique_lock lock(mutex_);
  const Correlation traced = std::exchange(graphs_[handle].traced, Correlation::None);
  if (traced == Correlation::None) return;
  awaited_.erase(traced);
  lock.unlock();
  tools_.flush();
  const Nanos now = tools_.now();
  lock.lock();
  std::erase_if(overwritten_, [&](const auto& entry) { return now - entry.second > kLongestDelivery; });
  overwritten_[traced] = now;
}

void GraphLaunches::callEnds(CUpti_CallbackId function, const CUpti_CallbackData& call) {
  const Nanos now = tools_.now();
  std::unique_lock lock(mutex_);
  // It can have begun before the tracer came.
  const auto entry = open_.extract(Correlation{call.correlationId});
  if (!entry) return;
  const auto [wasWhole, start, kernels, forDevice] = entry.mapped();
  lock.unlock();
  const bool whole = leave(wasWhole);
  lock.lock();
  const auto* result = static_cast<const CUresult*>(call.functionReturnValue);
  const bool worked = result != nullptr && *result == CUDA_SUCCESS;
  if (worked && flagsOfInstantiation(function, call.functionParams)) {
    graphs_[*static_cast<const Instantiation*>(call.functionParams)->made] = {whole ? kernels : 0,
                                                                              whole && forDevice};
  } else if (worked && kernels > 0 && std::exchange(graphs_[graphOfCall(call)].uploaded, true)) {
    auto& [byNodes, asWhole] = graphs_[graphOfCall(call)].quickest;
    Nanos& quickest = whole ? asWhole : byNodes;
    quickest = std::min(quickest, now - start);
    if (asWhole < byNodes && byNodes != Nanos::max()) costOfNode_ = (byNodes - asWhole) / kernels;
  }
}

bool GraphLaunches::enter(Wish wish) {
  // Only a launch that waits for work which this thread has yet to launch would take longer.
  constexpr std::chrono::seconds kLongestWait(5);
  std::unique_lock lock(switchMutex_);
  const bool wantsWhole = wish == Wish::RatherWhole || (wish == Wish::RatherByNodes && callsWhole_ > 0);
  if (wantsWhole && callsByNodes_ == 0 && (callsWhole_ > 0 ? isOn_ : tools_.switchWhole(true))) {
    isOn_ = true;
    ++callsWhole_;
    return true;
  }
  ++callsByNodes_;
  if (!switchedOff_.wait_for(lock, kLongestWait, [&] { return !isOn_; })) {
    tools_.switchWhole(false);
    isOn_ = false;
  }
  return false;
}

bool GraphLaunches::leave(bool whole) {
  const std::scoped_lock lock(switchMutex_);
  --(whole ? callsWhole_ : callsByNodes_);
  if (!whole || !isOn_) return false;
  if (callsWhole_ == 0) {
    tools_.switchWhole(false);
    isOn_ = false;
    switchedOff_.notify_all();
  }
  return true;
}

void GraphLaunches::inspect(std::span<std::uint8_t> records) {
  if (const std::scoped_lock lock(mutex_); records.empty() || (awaited_.empty() && overwritten_.empty())) {
    return;
  }
  CUpti_Activity* record = nullptr;
  while (cupti().activityGetNextRecord(records.data(), records.size(), &record) == CUPTI_SUCCESS) {
    arrived(*record);
  }
}

void GraphLaunches::arrived(CUpti_Activity& record) {
  const std::scoped_lock lock(mutex_);
  if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    clearIfOverwritten<CUpti_ActivityMemcpy6>(record, overwritten_);
  }
  if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    clearIfOverwritten<CUpti_ActivityMemset4>(record, overwritten_);
  }
  if (record.kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return;
  clearIfOverwritten<CUpti_ActivityKernel9>(record, overwritten_);
  const auto launch =
      awaited_.find(Correlation{reinterpret_cast<CUpti_ActivityKernel9&>(record).correlationId});
  if (launch != awaited_.end() && --launch->second == 0) awaited_.erase(launch);
}

std::optional<Nanos> GraphLaunches::costOfNode() {
  const std::scoped_lock lock(mutex_);
  return costOfNode_;
}

}  // namespace overlapse::tracer
