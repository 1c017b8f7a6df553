#pragma once

#include <future>
#include <list>
#include <mutex>

#include "core/scenario/steps.h"
#include "kernels/runner/checked.h"

namespace overlapse::runner {

/// Keeps the calling thread busy. Sleeping would overshoot short durations by tens of microseconds.
void keepBusy(Nanos duration);

/// What steps do on other threads than the one that issues.
class HostThreads {
public:
  /// The step must outlive the function's run.
  void launch(const step::HostFunction& function, cudaStream_t stream);
  void start(const step::PinInBackground& pin, int device);

  // These throw what a thread did. The first is for when the device is idle.
  void waitForHandedOff();
  void waitForBackground();

private:
  struct Launched {
    const step::HostFunction* function;
    HostThreads* owner;
  };

  std::list<Launched> launched_;
  std::mutex handing_;
  std::vector<std::future<void>> handedOff_;
  std::vector<std::future<void>> background_;
};

}  // namespace overlapse::runner
