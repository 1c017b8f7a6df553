// Built twice. The two libraries have the same instructions at the same offsets, and differ in one name.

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
