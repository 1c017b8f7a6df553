#include "kernels/runner/host_threads.h"

namespace overlapse::runner {

void keepBusy(Nanos duration) {
  for (const auto end = std::chrono::steady_clock::now() + duration;
       std::chrono::steady_clock::now() < end;) {
  }
}

void HostThreads::launch(const step::HostFunction& function, cudaStream_t stream) {
  const auto run = [](void* argument) {
    const auto [own, owner] = *static_cast<const Launched*>(argument);
    if (!own->handOff) {
      keepBusy(own->duration);
      return;
    }
    const std::scoped_lock lock(owner->handing_);
    // Nothing may be thrown through the driver, so where no thread can be had the work is put off.
    owner->handedOff_.push_back(std::async(keepBusy, own->duration));
  };
  check(cudaLaunchHostFunc(stream, run, &launched_.emplace_back(Launched{&function, this})),
        "cudaLaunchHostFunc");
}

void HostThreads::start(const step::PinInBackground& pin, int device) {
  background_.push_back(std::async(std::launch::async, [pin, device] {
    check(cudaSetDevice(device), "cudaSetDevice");
    for (std::uint32_t i = 0; i < pin.count; ++i) {
      void* memory = nullptr;
      check(cudaMallocHost(&memory, pin.size), "cudaMallocHost");
      check(cudaFreeHost(memory), "cudaFreeHost");
    }
  }));
}

void HostThreads::waitForHandedOff() {
  const std::scoped_lock lock(handing_);
  for (std::future<void>& thread : std::exchange(handedOff_, {})) thread.get();
  launched_.clear();
}

void HostThreads::waitForBackground() {
  for (std::future<void>& thread : std::exchange(background_, {})) thread.get();
}

}  // namespace overlapse::runner
