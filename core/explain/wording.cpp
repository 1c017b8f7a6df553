#include "core/explain/wording.h"

#include <fmt/core.h>

#include "core/base/units.h"
#include "core/explain/occupancy.h"
#include "core/trace/labels.h"

namespace overlapse {
namespace {

struct Words {
  std::string_view title;
  std::string_view phrase;
  /// With {who} (which is {name} in {stream}), {time}, {blocker} and {detail}.
  std::string_view sentence;
  std::string_view fix;
  std::string_view code;
};

/// By Cause.
constexpr std::array<Words, kCauseCount> kWords{{
    {"The GPU is full", "a full GPU", "{who} waited {time} for room on the SMs: {detail}",
     "Nothing needs fixing if the kernels use the GPU well. To have them run side by side, give each a grid "
     "that takes only its share of the SMs, and loop over the data.",
     "for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)"},
    {"Kernels are loaded at their first launch", "lazy loading",
     "{who} was held back {time} by the loading of a kernel at its first launch{detail}.",
     "Load kernels beforehand: launch each once, ask for its attributes, or start the program with "
     "CUDA_MODULE_LOADING=EAGER.",
     "cudaFuncAttributes attributes; cudaFuncGetAttributes(&attributes, kernel);"},
    {"The default stream orders the streams", "the default stream",
     "{who} waited {time} for {blocker}: the legacy default stream and blocking streams take turns.",
     "Give every launch and copy a stream, or create the streams as non-blocking and order what depends on "
     "other work with events.",
     "cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);"},
    {"Streams wait for each other's events", "waits for events", "{who} waited {time} for an event{detail}.",
     "If it needs that work, the wait is correct. If not, drop the wait, or record the event right after "
     "the work that it does need.",
     "produce<<<grid, block, 0, a>>>(); cudaEventRecord(ready, a);  // then the rest of a"},
    {"Streams share a hardware queue", "shared hardware queues",
     "{who} waited {time} behind {blocker}, which was waiting for its own stream{detail}.",
     "Ask for more queues (the default is 8, the most 32), use fewer streams, or issue the work breadth "
     "first.",
     R"(setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);  // before the first CUDA call)"},
    {"Copies queue for a copy engine", "busy copy engines",
     "{who} waited {time} for the copy engine, which was busy with {blocker}{detail}.",
     "Copies in one direction share one bus, so more streams do not help. Move fewer bytes, in fewer and "
     "larger pieces, and run kernels or copies in the other direction meanwhile.",
     "cudaMemcpyAsync(device, host, allChunks, cudaMemcpyHostToDevice, stream);"},
    {"Async copies use pageable memory", "copies of pageable memory",
     "{blocker} blocked the host for {time} to copy{detail} pageable memory, so {who} was issued late.",
     "Allocate the host buffer as pinned, or register it. In PyTorch, use pin_memory() and "
     "non_blocking=True, and call item() and cpu() less often.",
     "cudaMallocHost(&host, bytes);"},
    {"Copies block the host", "synchronous copies",
     "{blocker} blocked the host for {time}, so {who} was issued late.",
     "Use the Async call, with pinned memory, on the stream of the work that needs the data.",
     "cudaMemcpyAsync(to, from, bytes, kind, stream);"},
    {"The host syncs before more work", "syncs on the host",
     "{detail}{blocker} blocked the host for {time}, so {who} was issued late.",
     "Issue all work first, and sync once, when the host needs a result. Order streams with events, which do "
     "not block the host.",
     "cudaEventRecord(done, a); cudaStreamWaitEvent(b, done);"},
    {"A call waits for the device", "calls that wait for the device",
     "{blocker} waited for the device and blocked the host for {time}, so {who} was issued late.",
     "Move that call out of the loop. Keep buffers and reuse them, or free them in stream order.",
     "cudaMallocAsync(&buffer, bytes, stream); … cudaFreeAsync(buffer, stream);"},
    {"CUDA_LAUNCH_BLOCKING is set", "blocking launches",
     "{blocker} returned only when its work had ended, after {time}, so {who} was issued late.",
     "The variable is for debugging. Unset it.", "unset CUDA_LAUNCH_BLOCKING"},
    {"The host issues work too slowly", "the host",
     "{stream} was idle for {time} until the host issued {name}{detail}.",
     "If launches are the cost, fuse small kernels or replay them as a CUDA graph. If the host's own work "
     "is, do that after issuing, or on another thread.",
     "cudaStreamBeginCapture(stream, mode); …; cudaStreamEndCapture(stream, "
     "&graph);\ncudaGraphInstantiate(&exec, graph); cudaGraphLaunch(exec, stream);"},
    {"Small kernels share one stream", "the use of one stream",
     "{who} queued {time} behind {blocker}{detail}, while no other stream had work.",
     "If these are independent, put them on different streams.",
     "kernel<<<grid, block, 0, streams[i % count]>>>(…);"},
    {"The driver holds work back", "the driver's batching",
     "{who} was issued and the GPU idle for {time}. It started only with {blocker}, as when the driver sends "
     "work off in batches.",
     "Query the stream after the launches to send them off. Hardware-accelerated GPU scheduling, or the TCC "
     "driver, avoids the batches.",
     "cudaStreamQuery(stream);"},
    {"CUDA is starting up", "start-up",
     "{blocker} took {time} to make the context or compile code, before {who} could be issued.",
     "Start CUDA early, beside other set-up, or keep the process alive between tasks. Build for this GPU's "
     "architecture, so that nothing is compiled.",
     "std::thread early([] { cudaFree(0); });"},
    {"Allocations take long", "slow allocations", "{blocker} took {time}{detail}, so {who} was issued late.",
     "Allocate once and reuse the buffer, or take it from a pool that keeps what is freed.",
     "cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &most);\ncudaMallocAsync(&buffer, "
     "bytes, stream);"},
    {"Waits that the records do not explain", "waits that the records do not explain",
     "{who} started {time} late, although it had been issued and its stream was idle. The records do not say "
     "why.",
     "There is no fix to give. Other processes on the GPU, a display, host functions in the stream and page "
     "faults can all cause this, and leave no record here.",
     ""},
}};

const Words& wordsOf(Cause cause) {
  return kWords.at(static_cast<std::size_t>(cause));
}

std::string nameOf(const Trace& trace, Item item) {
  if (item.row == kNoRow) return "other work";
  const std::string& name = trace.shownName(trace.nameOf(item));
  return item.kind == SpanKind::Operation
             ? fmt::format("{} in {}", name, streamLabel(trace, trace.operations.info[item.row].stream))
             : name;
}

std::string fullnessOf(const Wait& wait, const Trace& trace, const SmLimits& limits) {
  const Occupancy own = occupancyOf(trace.shapeOf(wait.blocker.row), limits).value();
  const std::string blocks =
      fmt::format("the {} of {}", formatCount(own.blocks, "block", "blocks"), nameOf(trace, wait.blocker));
  if (!limits.known) {
    return blocks + " are more than any GPU holds at once. It is simply full, so overlap would gain little.";
  }
  const std::string fill =
      own.blocks >= 2 * own.capacity
          ? fmt::format("{} fill all {} SMs {} times over, {} to an SM, which is the limit of its {}.",
                        blocks, limits.sms, formatCount(own.blocks / own.capacity), own.blocksPerSm,
                        spell(wait.limit))
          : fmt::format("{}{} leave the {} SMs no {} to spare.", blocks,
                        own.blocks < limits.sms ? " and what ran beside them" : "", limits.sms,
                        wait.limit == Resource::Blocks ? "places for blocks" : spell(wait.limit));
  const double threads = static_cast<double>(std::min(own.blocks, own.capacity) * own.need[0]) /
                         static_cast<double>(limits.sms * limits.room[0]);
  if (wait.limit == Resource::Threads || threads >= 0.25 || own.blocks > own.capacity) {
    return fill + " The GPU is simply full, so overlap would gain little.";
  }
  return fmt::format("{} They use only {} of the GPU's threads, so with fewer {} the kernels could overlap.",
                     fill, formatShare(threads),
                     wait.limit == Resource::SharedMemory ? "bytes of shared memory" : spell(wait.limit));
}

std::string allocationOf(Row call, const Trace& trace) {
  const HostSpan& span = trace.calls.info[call];
  const auto change = std::ranges::find_if(trace.memoryChanges, [&](const MemoryChange& c) {
    return c.process == trace.threads[span.thread].process &&
           (c.correlation == Correlation::None ? trace.calls.time(call).contains(c.time)
                                               : c.correlation == span.correlation);
  });
  if (change == trace.memoryChanges.end()) return ", for a size that this file does not have";
  const auto curve = trace.memory.find(change->device);
  const std::int64_t inUse = curve == trace.memory.end() ? 0 : curve->second.at(trace.calls.start[call]);
  return fmt::format(" for {}, with {} of device memory in use",
                     formatBytes(static_cast<std::uint64_t>(std::abs(change->bytes))),
                     formatBytes(static_cast<std::uint64_t>(std::max<std::int64_t>(inUse, 0))));
}

std::string pageableBytesOf(Row call, const Trace& trace) {
  const auto copies = trace.linkedTo({SpanKind::Call, call}, 1);
  const auto bytes = copies.empty() || copies[0].kind != SpanKind::Operation
                         ? std::nullopt
                         : trace.shapeOf(copies[0].row).bytes;
  return bytes ? fmt::format(" {} of", formatBytes(*bytes)) : "";
}

std::string detailOf(const Wait& wait, const Trace& trace, const Platform& platform) {
  const Gpu* gpu = platform.gpu(trace.streamOf(wait.operation).device);
  const bool named = wait.blocker.row != kNoRow;
  switch (wait.cause) {
    case Cause::GpuFull: return fullnessOf(wait, trace, SmLimits(gpu, trace.streamOf(wait.operation).sms));
    case Cause::LazyLoading:
      if (wait.blocksHost) return ", in " + nameOf(trace, wait.blocker);
      return named ? ", which had to wait for " + nameOf(trace, wait.blocker) : "";
    case Cause::EventWait:
      return named ? " that was recorded after " + nameOf(trace, wait.blocker) : " of another stream";
    case Cause::QueueAliasing:
      return wait.confidence == Confidence::Observed
                 ? fmt::format(": both are in hardware queue {}",
                               number(trace.operations.info[wait.operation].queue))
                 : ". It started the moment that one did, as in a shared hardware queue";
    case Cause::CopyEngine:
      if (gpu != nullptr && gpu->copyEngines == 1U) return ". This GPU has one engine for both directions";
      return trace.shapeOf(wait.blocker.row).direction == trace.shapeOf(wait.operation).direction
                 ? ""
                 : ". Uploads and downloads never overlap here, as with one engine for both";
    case Cause::HostSync: return wait.confidence == Confidence::Inferred ? "A loop of " : "";
    case Cause::PageableCopy: return pageableBytesOf(wait.blocker.row, trace);
    case Cause::SlowAllocation: return allocationOf(wait.blocker.row, trace);
    case Cause::HostBound: {
      const Nanos inCall = trace.calls.time(wait.blocker.row).clippedTo(wait.time).length();
      return inCall > wait.time.length() / 2
                 ? fmt::format(". Of that time, {} itself took {}", nameOf(trace, wait.blocker),
                               formatDuration(inCall))
                 : ". The host spent most of that time in its own code, or in other calls";
    }
    case Cause::SingleStream: {
      const SmLimits limits(gpu, trace.streamOf(wait.operation).sms);
      const Occupancy ahead = occupancyOf(trace.shapeOf(wait.blocker.row), limits).value();
      return fmt::format(", which has {}{}", formatCount(ahead.blocks, "block", "blocks"),
                         limits.known ? " where the GPU holds " + formatCount(ahead.capacity) : "");
    }
    default: return {};
  }
}

}  // namespace

std::string_view titleOf(Cause cause) {
  return wordsOf(cause).title;
}

std::string_view phraseOf(Cause cause) {
  return wordsOf(cause).phrase;
}

std::string sentenceOn(const Wait& wait, const Part& part, const Platform& platform) {
  const Trace& trace = *part.trace;
  return fmt::format(fmt::runtime(wordsOf(wait.cause).sentence),
                     fmt::arg("who", nameOf(trace, {SpanKind::Operation, wait.operation})),
                     fmt::arg("name", trace.shownName(trace.shapeOf(wait.operation).name)),
                     fmt::arg("stream", streamLabel(trace, trace.operations.info[wait.operation].stream)),
                     fmt::arg("time", formatDuration(wait.time.length())),
                     fmt::arg("blocker", nameOf(trace, wait.blocker)),
                     fmt::arg("detail", detailOf(wait, trace, platform)));
}

void putIntoWords(Finding& finding, const Part& part, const Platform& platform) {
  finding.summary = sentenceOn(finding.example, part, platform);
  if (finding.waits > 1) {
    finding.summary +=
        fmt::format(" {} such waits cover {}.", formatCount(finding.waits), formatDuration(finding.held));
  }
  finding.fix = wordsOf(finding.cause()).fix;
  finding.code = wordsOf(finding.cause()).code;
}

}  // namespace overlapse
