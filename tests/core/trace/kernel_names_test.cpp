#include "core/trace/kernel_names.h"

#include <gtest/gtest.h>

namespace overlapse {
namespace {

TEST(KernelNames, EveryToolsSpellingOfAKernelIsShortenedAlike) {
  for (const char* name : {"_Z4busyILi1EEvx", "void busy<1>(long long)", "void busy<(int)1>(long long)",
                           "void (anonymous namespace)::busy<1>(long long)", "busy<1>"}) {
    EXPECT_EQ(shortKernelName(demangled(name)), "busy<1>") << name;
  }
}

TEST(KernelNames, DeepArgumentsGiveWayUntilItCanBeRead) {
  const std::string deep = "void at::native::apply<at::Op<" + std::string(200, 'x') +
                           ">, std::array<char*, 3> >(int, at::Op<float>)";
  EXPECT_EQ(shortKernelName(deep), "apply<Op<…>, array<…>>");
  EXPECT_EQ(shortKernelName("void apply<Adam<float>, " + std::string(200, 'x') + ">()"), "apply<Adam<…>,…>");
}

TEST(KernelNames, WhatIsNoSignatureStaysAsItIs) {
  for (const char* name : {"ampere_sgemm_128x64_nn", "_Znot mangled", "(", "::"}) {
    EXPECT_EQ(shortKernelName(demangled(name)), name);
  }
}

TEST(CallNames, LoseOnlyTheirVersion) {
  EXPECT_EQ(callNameWithoutVersion("cudaMemcpy2D_v3020"), "cudaMemcpy2D");
  EXPECT_EQ(callNameWithoutVersion("cuMemsetD32"), "cuMemsetD32");
}

}  // namespace
}  // namespace overlapse
