#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "core/trace/ids.h"
#include "kernels/tracer/cupti_library.h"
#include "kernels/tracer/stacks/call_stacks.h"

namespace overlapse::tracer {

/// A function of the runtime or the driver, as CUPTI numbers it.
struct ApiFunction {
  CUpti_CallbackDomain domain = CUPTI_CB_DOMAIN_INVALID;
  CUpti_CallbackId id = 0;

  /// With its version, as in "cudaLaunchKernel_v7000". Empty if CUPTI does not know it.
  [[nodiscard]] std::string_view name() const;

  bool operator==(const ApiFunction&) const = default;
};

/// All that the loaded CUPTI knows.
std::vector<ApiFunction> apiFunctions();

/// Times the program's CUDA calls in CUPTI's callbacks. CUPTI has records of calls too, but while those are
/// on, even the calls that are left out cost time. Any thread may call it.
class CallLog {
public:
  struct Call {
    Interval time;
    ApiFunction function;
    std::uint32_t thread = 0;
    Correlation correlation = Correlation::None;
    std::uint32_t result = 0;
    StackId stack = StackId::None;
  };

  /// `stacks` may be null, and must outlive it.
  explicit CallLog(CallStacks* stacks);

  /// Returns whether it is the first call that this log sees of the calling thread.
  bool begin(ApiFunction function, Correlation correlation);
  void end(ApiFunction function, Correlation correlation, std::uint32_t result);

  /// Hands over the calls that have ended, in batches. For one thread at a time.
  void take(const std::function<void(std::span<const Call>)>& add);
  /// How many there was no room for, since it was last asked.
  std::uint64_t takeDropped() { return dropped_.exchange(0); }

  /// The mean time that taking a stack has added to a call.
  [[nodiscard]] std::optional<Nanos> costOfStack() const;

  /// Beyond the ids of any release so far, since the CUPTI that is loaded can be newer than our headers.
  static constexpr CUpti_CallbackId kMostFunctions = 1536;

private:
  /// Threads share these in turn, so that nothing has to be cleared away when one ends.
  struct alignas(64) Queue {
    std::mutex mutex;
    std::vector<Call> filling;
    /// The two change places, so that the program's threads seldom allocate.
    std::vector<Call> taken;
  };

  /// Tells it from the logs of earlier blocks, which can have had its address.
  std::uint64_t serial_;
  CallStacks* stacks_;
  std::bitset<std::size_t{2} * kMostFunctions> deservesStack_;
  std::array<Queue, 16> queues_;
  std::atomic<std::size_t> threads_ = 0;
  std::atomic<std::uint64_t> dropped_ = 0;
  std::atomic<Nanos::rep> timeOfStacks_ = 0;
  std::atomic<Nanos::rep> timedStacks_ = 0;
};

}  // namespace overlapse::tracer
