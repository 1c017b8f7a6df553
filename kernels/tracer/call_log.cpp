#include "kernels/tracer/call_log.h"

#include <algorithm>

#include "core/base/system.h"
#include "core/trace/names/call_kinds.h"

namespace overlapse::tracer {
namespace {

/// 80 MiB, which is several times what a polling thread makes between two flushes.
constexpr std::size_t kMostQueuedCalls = std::size_t{1} << 21U;

/// A prime, so that few loops have the same call timed in each pass.
constexpr std::uint32_t kStacksPerTimed = 31;
/// Longer ones are seen for the first time, or their thread was stopped. Neither is the cost of a usual call.
constexpr Nanos kLongestKnownStack = std::chrono::microseconds(10);

/// The calls that a thread is in, the outermost first. One that was under way when recording stopped stays.
struct OpenCalls {
  std::array<CallLog::Call, 8> calls;
  std::size_t count = 0;
  /// Of the log that they began in. Their stacks mean nothing in another.
  std::uint64_t serial = 0;
  std::uint32_t thread = 0;
  std::size_t turn = 0;
  std::uint32_t stacks = 0;
};

OpenCalls& openCalls() {
  thread_local OpenCalls open;
  return open;
}

std::uint64_t nextSerial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

std::size_t positionOf(ApiFunction function) {
  return (std::size_t{2} * function.id) + (function.domain == CUPTI_CB_DOMAIN_RUNTIME_API ? 1 : 0);
}

}  // namespace

std::string_view ApiFunction::name() const {
  const char* text = nullptr;
  return cupti().getCallbackName(domain, id, &text) == CUPTI_SUCCESS && text != nullptr ? text : "";
}

std::vector<ApiFunction> apiFunctions() {
  std::vector<ApiFunction> functions;
  for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    for (CUpti_CallbackId id = 1; id < CallLog::kMostFunctions; ++id) {
      if (!ApiFunction{domain, id}.name().empty()) functions.push_back({domain, id});
    }
  }
  return functions;
}

CallLog::CallLog(CallStacks* stacks) : serial_(nextSerial()), stacks_(stacks) {
  if (stacks == nullptr) return;
  for (const ApiFunction function : apiFunctions()) {
    deservesStack_[positionOf(function)] = deservesStack(function.name());
  }
}

bool CallLog::begin(ApiFunction function, Correlation correlation) {
  OpenCalls& open = openCalls();
  const bool isFirst = open.serial != serial_;
  if (isFirst) open = {.serial = serial_, .thread = threadId(), .turn = threads_++};
  // The driver's call that carries out the runtime's has the same id, and is a part of that.
  if (open.count > 0 && open.calls.at(open.count - 1).correlation == correlation) return false;
  if (open.count == open.calls.size()) {
    std::ranges::rotate(open.calls, open.calls.begin() + 1);
    --open.count;
  }
  Call& call = open.calls.at(open.count++) = {{cuptiTime(), {}}, function, open.thread, correlation};
  if (!deservesStack_.test(positionOf(function))) return isFirst;
  call.stack = stacks_->ofThisThread();
  if (++open.stacks % kStacksPerTimed == 0) {
    if (const Nanos took = cuptiTime() - call.time.start; took >= Nanos{} && took < kLongestKnownStack) {
      timeOfStacks_ += took.count();
      ++timedStacks_;
    }
  }
  return isFirst;
}

std::optional<Nanos> CallLog::costOfStack() const {
  constexpr Nanos::rep kFewest = 8;
  const Nanos::rep count = timedStacks_;
  return count < kFewest ? std::nullopt : std::optional(Nanos(timeOfStacks_ / count));
}

void CallLog::end(ApiFunction function, Correlation correlation, std::uint32_t result) {
  OpenCalls& open = openCalls();
  if (open.serial != serial_) return;
  for (std::size_t depth = open.count; depth-- > 0;) {
    Call& call = open.calls.at(depth);
    if (call.correlation != correlation || call.function != function) continue;
    open.count = depth;
    // CUPTI's clock is the wall clock, which can be set back.
    call.time.end = std::max(call.time.start, cuptiTime());
    call.result = result;
    Queue& queue = queues_.at(open.turn % queues_.size());
    const std::scoped_lock lock(queue.mutex);
    if (queue.filling.size() < kMostQueuedCalls) {
      queue.filling.push_back(call);
    } else {
      ++dropped_;
    }
    return;
  }
}

void CallLog::take(const std::function<void(std::span<const Call>)>& add) {
  for (Queue& queue : queues_) {
    {
      const std::scoped_lock lock(queue.mutex);
      queue.filling.swap(queue.taken);
    }
    add(queue.taken);
    queue.taken.clear();
  }
}

}  // namespace overlapse::tracer
