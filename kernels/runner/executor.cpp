#include "kernels/runner/executor.h"

#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>

namespace overlapse::runner {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<OwnedStream> createStreams(const Scenario::Streams& settings) {
  std::vector<OwnedStream> streams(1);
  for (std::uint32_t i = 0; i < settings.count; ++i) {
    const auto& priorities = settings.priorities;
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, settings.blocking ? cudaStreamDefault : cudaStreamNonBlocking,
                                       priorities.empty() ? 0 : priorities[i % priorities.size()]),
          "cudaStreamCreateWithPriority");
    streams.emplace_back(stream);
    // CUPTI's own numbers start at about 13, and would not match the scenario's.
    nvtxNameCudaStreamA(stream, fmt::format("Stream {}", i + 1).c_str());
  }
  return streams;
}

/// Closes its range when a fault unwinds the stack too, since only closed ranges are recorded.
struct NvtxRange {
  explicit NvtxRange(const char* name) { nvtxRangePushA(name); }
  ~NvtxRange() { nvtxRangePop(); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
};

}  // namespace

Executor::Executor(const Scenario& scenario, const Plan& plan)
    : scenario_(&scenario),
      plan_(&plan),
      streams_(createStreams(scenario.streams)),
      buffers_(plan),
      events_(plan.events.size()),
      allocations_(plan.allocations.size()) {}

Repeat Executor::repeat(const char* range) {
  prepare();
  Repeat times;
  {
    const NvtxRange marked(range);
    const auto start = Clock::now();
    for (const Action& action : plan_->actions) {
      std::visit([&](const auto& work) { this->issue(work, action); }, scenario_->steps[action.step].work);
    }
    times.issue = Clock::now() - start;
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    times.wall = Clock::now() - start;
  }
  tidyUp();
  return times;
}

void Executor::prepare() {
  buffers_.reset();
  for (std::size_t i = 0; i < events_.size(); ++i) {
    if (!events_[i] && !plan_->events[i].createdByStep) events_[i] = createEvent(plan_->events[i].timing);
  }
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

void Executor::tidyUp() {
  for (std::size_t i = 0; i < events_.size(); ++i) {
    if (plan_->events[i].createdByStep) events_[i].reset();
  }
  for (auto& allocation : allocations_) allocation = DeviceMemory();
}

void Executor::issue(const step::Launch& launch, const Action& action) {
  kernels_.launch(launch.kernels[action.slot], launch, buffers_.device(action.stream), stream(action));
}

void Executor::issue(const step::Copy& copy, const Action& action) {
  void* to = buffers_.device(action.stream);
  const void* from = to;
  cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
  switch (copy.direction) {
    case Direction::Upload:
      from = buffers_.uploadSource(copy.memory);
      kind = cudaMemcpyHostToDevice;
      break;
    case Direction::Download:
      to = buffers_.downloadTarget(action.stream, copy.memory);
      kind = cudaMemcpyDeviceToHost;
      break;
    case Direction::OnDevice: to = buffers_.scratch(action.stream); break;
  }
  if (copy.async) {
    check(cudaMemcpyAsync(to, from, copy.size, kind, stream(action)), "cudaMemcpyAsync");
  } else {
    check(cudaMemcpy(to, from, copy.size, kind), "cudaMemcpy");
  }
}

void Executor::issue(const step::Memset& memset, const Action& action) {
  if (memset.async) {
    check(cudaMemsetAsync(buffers_.device(action.stream), 0, memset.size, stream(action)), "cudaMemsetAsync");
  } else {
    check(cudaMemset(buffers_.device(action.stream), 0, memset.size), "cudaMemset");
  }
}

void Executor::issue(const step::CreateEvents& create, const Action& action) {
  events_[action.slot] = createEvent(create.timing);
}

void Executor::issue(const step::RecordEvent& /*record*/, const Action& action) {
  check(cudaEventRecord(events_[action.slot].get(), stream(action)), "cudaEventRecord");
}

void Executor::issue(const step::WaitEvent& /*wait*/, const Action& action) {
  check(cudaStreamWaitEvent(stream(action), events_[action.slot].get(), 0), "cudaStreamWaitEvent");
}

void Executor::issue(const step::DestroyEvents& /*destroy*/, const Action& action) {
  events_[action.slot].reset();
}

void Executor::issue(const step::SyncStream& /*sync*/, const Action& action) {
  check(cudaStreamSynchronize(stream(action)), "cudaStreamSynchronize");
}

void Executor::issue(const step::SyncEvent& /*sync*/, const Action& action) {
  check(cudaEventSynchronize(events_[action.slot].get()), "cudaEventSynchronize");
}

void Executor::issue(const step::SyncDevice& /*sync*/, const Action& /*action*/) {
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

void Executor::issue(const step::QueryStream& /*query*/, const Action& action) {
  if (const cudaError_t status = cudaStreamQuery(stream(action)); status != cudaErrorNotReady) {
    check(status, "cudaStreamQuery");
  }
}

void Executor::issue(const step::Allocate& allocate, const Action& action) {
  if (allocate.memory == AllocatedMemory::Device) {
    allocations_[action.slot] = allocateDevice(allocate.size);
  } else {
    allocations_[action.slot] = allocatePinned(allocate.size);
  }
}

void Executor::issue(const step::Free& /*free*/, const Action& action) {
  allocations_[action.slot] = DeviceMemory();
}

void Executor::issue(const step::HostWork& work, const Action& /*action*/) {
  const NvtxRange marked("host work");
  // Sleeping would overshoot short durations by tens of microseconds.
  for (const auto end = Clock::now() + work.duration; Clock::now() < end;) {
  }
}

}  // namespace overlapse::runner
