// Stands in for CUPTI's DLL. It keeps the kernels that the driver's double reports, and NVTX's ranges, until
// they are flushed. DOUBLE_CUPTI is its version.

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "core/base/system.h"
#include "kernels/tracer/cupti_headers.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

// What clang's target for Visual Studio makes of the unchanged header.
static_assert(sizeof(CUpti_ActivityKernel9) == 208 && sizeof(CUpti_ActivityMarker2) == 56 &&
              sizeof(CUpti_ActivityAPI) == 40 && sizeof(CUpti_ActivityMemcpy6) == 96);

namespace {

constexpr std::size_t kSlotBytes = 512;

std::mutex mutex;
std::vector<std::uint8_t> waiting;
std::deque<std::string> names;
std::uint32_t openRange = 0;
CUpti_BuffersCallbackRequestFunc takeBuffer = nullptr;
CUpti_BuffersCallbackCompleteFunc returnBuffer = nullptr;

template <typename Record>
void keep(Record record, const char* name) {
  const std::scoped_lock lock(mutex);
  record.name = names.emplace_back(name).c_str();
  waiting.resize(waiting.size() + kSlotBytes);
  std::memcpy(&waiting[waiting.size() - kSlotBytes], &record, sizeof record);
}

int keepEndOfRange(CUpti_ActivityFlag which, const char* name) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
  keep(CUpti_ActivityMarker2{.kind = CUPTI_ACTIVITY_KIND_MARKER,
                             .flags = which,
                             .timestamp = static_cast<std::uint64_t>(now),
                             .id = openRange},
       name);
  return 0;
}

int pushRange(const char* name) {
  ++openRange;
  return keepEndOfRange(CUPTI_ACTIVITY_FLAG_MARKER_START, name);
}

int popRange() {
  return keepEndOfRange(CUPTI_ACTIVITY_FLAG_MARKER_END, "");
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" CUptiResult succeed() {
  return CUPTI_SUCCESS;
}

extern "C" void noteKernel(const char* name, unsigned blocks, std::uint64_t start, std::uint64_t end) {
  keep(CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                             .start = start,
                             .end = end,
                             .streamId = 7,
                             .gridX = static_cast<std::int32_t>(blocks),
                             .gridY = 1,
                             .gridZ = 1,
                             .blockX = 1,
                             .blockY = 1,
                             .blockZ = 1},
       name);
}

extern "C" CUptiResult cuptiNvtxInitialize2(NvtxGetExportTableFunc_t exports) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(exports(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(&pushRange);
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(&popRange);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = static_cast<std::uint32_t>(std::stoi(overlapse::variable("DOUBLE_CUPTI")));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc take,
                                           CUpti_BuffersCallbackCompleteFunc give) {
  takeBuffer = take;
  returnBuffer = give;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flags*/) {
  const std::scoped_lock lock(mutex);
  std::uint8_t* buffer = nullptr;
  std::size_t bytes = 0;
  std::size_t mostRecords = 0;
  takeBuffer(&buffer, &bytes, &mostRecords);
  std::ranges::copy(waiting, buffer);
  returnBuffer(nullptr, 0, buffer, bytes, waiting.size());
  waiting.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, size_t bytes, CUpti_Activity** record) {
  std::uint8_t* const next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + kSlotBytes;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
