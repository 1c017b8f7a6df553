// The baseline for the cost of tracing: CUPTI writes the records of kernels, copies and runtime calls, and
// nobody reads them.

#include <cstdint>
#include <cstdlib>
#include <initializer_list>

#include <cupti.h>

// NOLINTBEGIN(readability-identifier-naming,cppcoreguidelines-no-malloc): the driver's name, and CUPTI's
// buffers.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  constexpr std::size_t kBytes = std::size_t{8} << 20U;
  const auto lend = [](std::uint8_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
    *buffer = static_cast<std::uint8_t*>(std::malloc(kBytes));
    *bytes = kBytes;
    *mostRecords = 0;
  };
  cuptiActivityRegisterCallbacks(lend, [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                                          std::size_t) { std::free(buffer); });
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_RUNTIME}) {
    cuptiActivityEnable(kind);
  }
  return 1;
}
// NOLINTEND(readability-identifier-naming,cppcoreguidelines-no-malloc)
