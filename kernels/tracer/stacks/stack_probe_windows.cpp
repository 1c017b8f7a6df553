#include <algorithm>
#include <array>

#include "core/base/win32.h"
#include "kernels/tracer/stacks/stack_probe.h"
#include "kernels/tracer/stacks/unwinder.h"

// Windows can suspend a thread without ending its waits. It may hold any lock then, so until it is resumed
// nothing is done but to copy its registers and its stack.
namespace overlapse::tracer {

struct StackProbe::State {
  win32::Handle thread{
      OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION | SYNCHRONIZE, FALSE,
                 GetCurrentThreadId())};
  AddressRange stack;
  ULONG64 cycles = 0;
  /// The second half stays empty, for a frame that claims to reach beyond the first.
  std::vector<Address> words;
};

namespace {

constexpr std::size_t kMostCopiedWords = std::size_t{1} << 16U;

/// Returns where the copy lies, which is nowhere if there is none. Pointers into the stack then point into
/// it.
AddressRange copyStack(HANDLE thread, AddressRange stack, CONTEXT& context, std::span<Address> words) {
  // NOLINTNEXTLINE(misc-redundant-expression): both flags include that of the architecture.
  context.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER;
  if (SuspendThread(thread) == static_cast<DWORD>(-1)) return {};
  const bool fits = GetThreadContext(thread, &context) != 0 && stack.contains(context.Rsp) &&
                    stack.end - context.Rsp <= words.size_bytes();
  const AddressRange used{context.Rsp, fits ? stack.end : context.Rsp};
  words = words.first((used.end - used.start) / sizeof(Address));
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] = valueAt<Address>(used.start + (i * sizeof(Address)));
  }
  ResumeThread(thread);

  const auto start = reinterpret_cast<Address>(words.data());
  const auto move = [&](Address& value) { value += used.contains(value) ? start - used.start : 0; };
  std::ranges::for_each(words, move);
  for (DWORD64* value : {&context.Rsp, &context.Rbp, &context.Rbx, &context.Rsi, &context.Rdi, &context.R12,
                         &context.R13, &context.R14, &context.R15}) {
    move(*value);
  }
  return {start, start + words.size_bytes()};
}

/// Takes `context` to the caller. The library stays loaded while its tables are read.
bool leaveFunction(CONTEXT& context, bool isInnermost) {
  HMODULE module = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, reinterpret_cast<LPCWSTR>(context.Rip),
                         &module) == 0) {
    return false;
  }
  DWORD64 base = 0;
  RUNTIME_FUNCTION* function = RtlLookupFunctionEntry(context.Rip, &base, nullptr);
  if (function != nullptr) {
    void* data = nullptr;
    DWORD64 frame = 0;
    RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &data, &frame, nullptr);
  } else if (isInnermost) {
    // A function that calls nothing needs no entry.
    context.Rip = valueAt<Address>(context.Rsp);
    context.Rsp += sizeof(Address);
  }
  FreeLibrary(module);
  return function != nullptr || isInnermost;
}

}  // namespace

StackProbe::StackProbe() : state_(std::make_unique<State>()) {
  ULONG_PTR low = 0;
  ULONG_PTR high = 0;
  GetCurrentThreadStackLimits(&low, &high);
  state_->stack = {low, high};
}

StackProbe::~StackProbe() = default;

StackProbe::Progress StackProbe::progress() {
  if (WaitForSingleObject(state_->thread.get(), 0) != WAIT_TIMEOUT) return Progress::Ended;
  const ULONG64 before = state_->cycles;
  QueryThreadCycleTime(state_->thread.get(), &state_->cycles);
  return state_->cycles == before ? Progress::None : Progress::Some;
}

std::optional<StackProbe::Glimpse> StackProbe::glimpse(bool runs, AddressRange stop) {
  return runs ? std::optional(Glimpse{std::chrono::steady_clock::now(), *stackOfWait(stop)}) : std::nullopt;
}

std::optional<std::vector<Address>> StackProbe::stackOfWait(AddressRange stop) {
  state_->words.resize(2 * kMostCopiedWords);
  CONTEXT context{};
  const AddressRange copy = copyStack(state_->thread.get(), state_->stack, context,
                                      std::span(state_->words).first(kMostCopiedWords));
  std::vector<Address> frames;
  while (context.Rip != 0 && !stop.contains(context.Rip) && frames.size() < Unwinder::kMostFrames) {
    frames.push_back(context.Rip + (frames.empty() ? 1 : 0));
    if (!copy.contains(context.Rsp) || !leaveFunction(context, frames.size() == 1)) {
      return std::vector<Address>();
    }
  }
  return frames;
}

void StackProbe::rest() {
  state_->cycles = 0;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
std::string StackProbe::note() const {
  return {};
}

}  // namespace overlapse::tracer
