#include <array>

#include "core/scenario/cuda_export/parts.h"

// The kernels of kernels/device/kernels.cu as a person would write them for a bug report: with plain
// parameters, and without reports from their blocks. A GPU test holds their times and results against the
// originals.
namespace overlapse::cuda_export {
namespace {

constexpr std::array<std::string_view, kKernelCount> kSources{
    R"(__global__ void square(float* data, size_t count, unsigned iterations) {
  FOR_EACH_ELEMENT(i, count) {
    float x = data[i];
    for (unsigned k = 0; k < iterations; ++k) x = fmaf(x, x, -1.9f);
    data[i] = x;
  }
}
)",
    R"(__global__ void cube(float* data, size_t count, unsigned iterations) {
  FOR_EACH_ELEMENT(i, count) {
    float x = data[i];
    for (unsigned k = 0; k < iterations; ++k) x = __fmul_rn(x, fmaf(x, x, -2.9f));
    data[i] = x;
  }
}
)",
    R"(__global__ void add(float* data, size_t count, unsigned iterations) {
  FOR_EACH_ELEMENT(i, count) {
    float x = data[i];
    for (unsigned k = 0; k < iterations; ++k) x += 1.0f / 1024;
    data[i] = x;
  }
}
)",
    R"(__global__ void spin(unsigned long long nanoseconds) {
  unsigned long long start, time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  } while (time - start < nanoseconds);
}
)",
    R"(__global__ void memory(float* data, size_t count) {
  FOR_EACH_ELEMENT(i, count) data[i] += 1.0f / 1024;
}
)",
    R"(__global__ void shared(float* data, size_t count, unsigned iterations, unsigned tileFloats) {
  extern __shared__ float storage[];
  volatile float* tile = storage;
  FOR_EACH_ELEMENT(i, count) {
    float x = data[i];
    unsigned slot = threadIdx.x;
    for (unsigned k = 0; k < iterations; ++k) {
      tile[slot] = fmaf(x, x, -1.9f);
      x = tile[slot];
      slot = slot + blockDim.x < tileFloats ? slot + blockDim.x : threadIdx.x;
    }
    data[i] = x;
  }
}
)",
    R"(__global__ void __launch_bounds__(1024, 1) registers(float* data, size_t count, unsigned iterations) {
  constexpr int kChains = 48;
  FOR_EACH_ELEMENT(i, count) {
    float chains[kChains];
#pragma unroll
    for (int c = 0; c < kChains; ++c) chains[c] = fmaf(data[i], 0.5f, c / 64.0f);
#pragma unroll 1
    for (unsigned k = 0; k < iterations; k += kChains) {
#pragma unroll
      for (float& chain : chains) chain = fmaf(chain, chain, -1.9f);
    }
    float mean = 0;
#pragma unroll
    for (float chain : chains) mean = fmaf(chain, 1.0f / kChains, mean);
    data[i] = mean;
  }
}
)",
    "__global__ void empty() {}\n"};

}  // namespace

std::string_view kernelSource(Kernel kernel) {
  return kSources.at(static_cast<std::size_t>(kernel));
}

std::string kernelArguments(const step::Launch& launch, Kernel kernel, std::string_view data) {
  if (kernel == Kernel::Spin) return fmt::format("{} /* ns */", launch.duration.count());
  const KernelTraits& traits = traitsOf(kernel);
  if (!traits.computes()) return {};
  const LaunchSize size = sizeOf(launch, kernel);
  std::string text = fmt::format("{}, {}", data, size.elements);
  if (traits.iterates) text += fmt::format(", {}", launch.iterations);
  if (kernel == Kernel::Shared) text += fmt::format(", {}", size.shared / sizeof(float));
  return text;
}

}  // namespace overlapse::cuda_export
