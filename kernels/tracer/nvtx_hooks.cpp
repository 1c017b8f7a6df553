#include "kernels/tracer/nvtx_hooks.h"

#include <bit>

#include "core/base/files.h"
#include "core/base/system.h"
#include "kernels/tracer/cupti_library.h"
#include "kernels/tracer/lasting_list.h"
#include "kernels/tracer/nvtx_payloads.h"
#include "kernels/tracer/tracing.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

namespace overlapse::tracer {
namespace {

using Attributes = const nvtxEventAttributes_t*;
/// NVTX's handles are as wide as a pointer, and mean nothing to it. A domain's is its name.
using Handle = const std::string*;
using Payloads = const payloads::Data*;

constexpr Handle kDefaultDomain = nullptr;

std::string_view nameOf(Handle domain) {
  return domain == kDefaultDomain ? std::string_view() : *domain;
}

std::string messageIn(const char* text) {
  return text == nullptr ? "" : text;
}

std::string messageIn(const wchar_t* text) {
  using Unit = std::conditional_t<kOnWindows, char16_t, char32_t>;
  const std::wstring_view wide = text == nullptr ? L"" : text;
  try {
    const std::u8string bytes = fs::path(std::basic_string<Unit>(wide.begin(), wide.end())).u8string();
    return {bytes.begin(), bytes.end()};
  } catch (const fs::filesystem_error&) {
    return "(no Unicode)";
  }
}

std::string messageIn(Attributes attributes) {
  // NOLINTBEGIN(cppcoreguidelines-pro-type-union-access)
  switch (attributes == nullptr ? NVTX_MESSAGE_UNKNOWN : attributes->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII: return messageIn(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE: return messageIn(attributes->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return messageIn(reinterpret_cast<const char*>(attributes->message.registered));
    default: return "";
  }
  // NOLINTEND(cppcoreguidelines-pro-type-union-access)
}

payloads::Content contentOf(Handle domain, Payloads first, std::size_t count) {
  return payloads::read(nameOf(domain), {first, first == nullptr ? 0 : count});
}

template <typename Character>
payloads::Content contentOf(Handle /*domain*/, const Character* text) {
  return {messageIn(text)};
}

payloads::Content contentOf(Handle domain, Attributes attributes) {
  payloads::Content content;
  if (attributes != nullptr && attributes->payloadType == payloads::kPayloadType &&
      attributes->reserved0 > 0) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access)
    content = contentOf(domain, std::bit_cast<Payloads>(attributes->payload.ullValue),
                        static_cast<std::size_t>(attributes->reserved0));
  }
  if (std::string message = messageIn(attributes); !message.empty()) content.message = std::move(message);
  return content;
}

template <typename... Event>
void mark(Handle domain, Event... event) {
  const NvtxCall call;
  call.log().mark(nameOf(domain), call.now(), threadId(), contentOf(domain, event...).message);
}

template <typename... Event>
int push(Handle domain, Event... event) {
  const NvtxCall call;
  auto [message, nccl] = contentOf(domain, event...);
  return call.log().push(nameOf(domain), call.now(), threadId(), std::move(message), nccl);
}

int pop(Handle domain) {
  const NvtxCall call;
  return call.log().pop(nameOf(domain), call.now(), threadId());
}

int popWithPayloads(Handle domain, Payloads first, std::size_t count) {
  const NvtxCall call;
  return call.log().pop(nameOf(domain), call.now(), threadId(), contentOf(domain, first, count).nccl);
}

template <typename... Event>
nvtxRangeId_t startRange(Handle domain, Event... event) {
  const NvtxCall call;
  return call.log().start(nameOf(domain), call.now(), threadId(), contentOf(domain, event...).message);
}

template <typename... Unused>
void endRange(Handle /*domain*/, nvtxRangeId_t id, Unused... /*payloads*/) {
  const NvtxCall call;
  call.log().end(id, call.now());
}

template <typename Message>
Handle createDomain(Message message) {
  static constinit LastingList<std::string> domains;
  const std::string name = messageIn(message);
  const Handle known = domains.find([&](const std::string& other) { return other == name; });
  return known == nullptr ? &domains.add(name) : known;
}

std::uint8_t isEnabled(Handle /*domain*/) {
  return 1;
}

std::uint64_t registerSchema(Handle domain, const payloads::Schema* schema) {
  return schema == nullptr ? 0 : payloads::registerSchema(nameOf(domain), *schema);
}

/// The program may use it until it exits.
template <typename Message>
const char* registerString(Handle /*domain*/, Message message) {
  return (new std::string(messageIn(message)))->c_str();  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)
}

template <typename Message>
void nameThread(std::uint32_t id, Message name) {
  NvtxCall().log().nameThread(id, messageIn(name));
}

template <typename Message>
void nameStream(CUstream stream, Message name) {
  std::uint32_t id = 0;
  if (cudaHasStarted() && cupti().getStreamIdEx(nullptr, stream, 0, &id) == CUPTI_SUCCESS) {
    NvtxCall().log().nameStream(id, messageIn(name));
  }
}

/// A function as NVTX calls it. No exception may reach the program.
template <auto Function>
struct Hook;

template <typename Result, typename... Parameters, Result (*Function)(Parameters...)>
struct Hook<Function> {
  static Result call(Parameters... arguments) noexcept {
    try {
      return Function(arguments...);
    } catch (const std::exception&) {
      return Result();
    }
  }

  template <typename... Rest>
  static Result callInDefaultDomain(Rest... arguments) noexcept {
    return call(kDefaultDomain, arguments...);
  }
};

/// One of NVTX's tables of functions.
class Module {
public:
  Module(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule which) {
    if (callbacks.GetModuleFunctionTable(which, &table_, &last_) == 0) table_ = nullptr;
  }

  template <auto Function>
  void set(unsigned id) const {
    point(id, &Hook<Function>::call);
  }

  template <auto Function, typename... Parameters>
  void setWithoutDomain(unsigned id) const {
    point(id, &Hook<Function>::template callInDefaultDomain<Parameters...>);
  }

private:
  template <typename Function>
  void point(unsigned id, Function* function) const {
    if (table_ != nullptr && id <= last_ && table_[id] != nullptr) {
      *table_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }
  }

  NvtxFunctionTable table_ = nullptr;
  unsigned last_ = 0;
};

using Narrow = const char*;
using Wide = const wchar_t*;

void hookCore(const Module& core) {
  core.setWithoutDomain<mark<Attributes>, Attributes>(NVTX_CBID_CORE_MarkEx);
  core.setWithoutDomain<mark<Narrow>, Narrow>(NVTX_CBID_CORE_MarkA);
  core.setWithoutDomain<mark<Wide>, Wide>(NVTX_CBID_CORE_MarkW);
  core.setWithoutDomain<startRange<Attributes>, Attributes>(NVTX_CBID_CORE_RangeStartEx);
  core.setWithoutDomain<startRange<Narrow>, Narrow>(NVTX_CBID_CORE_RangeStartA);
  core.setWithoutDomain<startRange<Wide>, Wide>(NVTX_CBID_CORE_RangeStartW);
  core.setWithoutDomain<endRange<>, nvtxRangeId_t>(NVTX_CBID_CORE_RangeEnd);
  core.setWithoutDomain<push<Attributes>, Attributes>(NVTX_CBID_CORE_RangePushEx);
  core.setWithoutDomain<push<Narrow>, Narrow>(NVTX_CBID_CORE_RangePushA);
  core.setWithoutDomain<push<Wide>, Wide>(NVTX_CBID_CORE_RangePushW);
  core.setWithoutDomain<pop>(NVTX_CBID_CORE_RangePop);
  core.set<nameThread<Narrow>>(NVTX_CBID_CORE_NameOsThreadA);
  core.set<nameThread<Wide>>(NVTX_CBID_CORE_NameOsThreadW);
}

void hookDomains(const Module& domains) {
  domains.set<mark<Attributes>>(NVTX_CBID_CORE2_DomainMarkEx);
  domains.set<startRange<Attributes>>(NVTX_CBID_CORE2_DomainRangeStartEx);
  domains.set<endRange<>>(NVTX_CBID_CORE2_DomainRangeEnd);
  domains.set<push<Attributes>>(NVTX_CBID_CORE2_DomainRangePushEx);
  domains.set<pop>(NVTX_CBID_CORE2_DomainRangePop);
  domains.set<registerString<Narrow>>(NVTX_CBID_CORE2_DomainRegisterStringA);
  domains.set<registerString<Wide>>(NVTX_CBID_CORE2_DomainRegisterStringW);
  domains.set<createDomain<Narrow>>(NVTX_CBID_CORE2_DomainCreateA);
  domains.set<createDomain<Wide>>(NVTX_CBID_CORE2_DomainCreateW);
}

}  // namespace

bool hookNvtx(void* exportTable) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(
      reinterpret_cast<NvtxGetExportTableFunc_t>(exportTable)(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return false;
  hookCore({*callbacks, NVTX_CB_MODULE_CORE});
  hookDomains({*callbacks, NVTX_CB_MODULE_CORE2});
  const Module driver(*callbacks, NVTX_CB_MODULE_CUDA);
  driver.set<nameStream<Narrow>>(NVTX_CBID_CUDA_NameCuStreamA);
  driver.set<nameStream<Wide>>(NVTX_CBID_CUDA_NameCuStreamW);
  const Module runtime(*callbacks, NVTX_CB_MODULE_CUDART);
  runtime.set<nameStream<Narrow>>(NVTX_CBID_CUDART_NameCudaStreamA);
  runtime.set<nameStream<Wide>>(NVTX_CBID_CUDART_NameCudaStreamW);
  return true;
}

void hookNvtxExtension(void* moduleInfo) {
  using payloads::Slot;
  const auto& info = *static_cast<const payloads::ModuleInfo*>(moduleInfo);
  if (info.module != payloads::kModule || info.segmentCount == 0) return;
  const auto point = [&segment = *info.segments](Slot slot, auto* function) {
    const auto index = static_cast<std::size_t>(slot);
    if (index < segment.count) segment.slots[index] = reinterpret_cast<std::intptr_t>(function);
  };
  point(Slot::RegisterSchema, &Hook<registerSchema>::call);
  point(Slot::Mark, &Hook<mark<Payloads, std::size_t>>::call);
  point(Slot::Push, &Hook<push<Payloads, std::size_t>>::call);
  point(Slot::Pop, &Hook<popWithPayloads>::call);
  point(Slot::Start, &Hook<startRange<Payloads, std::size_t>>::call);
  point(Slot::End, &Hook<endRange<Payloads, std::size_t>>::call);
  point(Slot::DomainIsEnabled, &Hook<isEnabled>::call);
}

}  // namespace overlapse::tracer
