// Built twice. The two libraries have the same instructions at the same offsets, and differ in one name.

#include <ctime>

#include "tests/kernels/cupti_double.h"

namespace {

[[gnu::noinline]] void PLUGIN_FUNCTION() {  // NOLINT(readability-identifier-naming)
  launchKernel("plugin");
  asm volatile("");
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void enter() {
  PLUGIN_FUNCTION();
  asm volatile("");
}

extern "C" [[gnu::visibility("default")]] void computeFor(long milliseconds) {
  const std::clock_t end = std::clock() + (milliseconds * (CLOCKS_PER_SEC / 1000));
  while (std::clock() < end) {
    for (int i = 0; i < 100'000; ++i) asm volatile("");
  }
}
