// Programs with one mistake each, on the line that is marked: programs CASE [fixed]. Each waits for a line of
// input, and then prints the mean time of a step.

#include <chrono>
#include <cstdio>
#include <cub/cub.cuh>
#include <iostream>
#include <string>

#include <cufft.h>
#include <thrust/device_vector.h>
#include <thrust/sort.h>

namespace {

constexpr int kCount = 1 << 20;
constexpr int kWarmUp = 5;
constexpr int kSteps = 100;
bool fixed = false;

__global__ void scramble(unsigned* keys, int step) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  keys[i] = (i + step) * 2654435761U;
}

__global__ void damp(cufftComplex* field) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  field[i] = {field[i].x / kCount, field[i].y / kCount};
}

template <typename Step>
void time(const Step& step) {
  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kWarmUp + kSteps; ++i) {
    step(i);
    if (i + 1 != kWarmUp) continue;
    cudaDeviceSynchronize();
    start = std::chrono::steady_clock::now();
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return;
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  std::printf("STEP_MS %f\n", took.count() / kSteps);
}

void sortEachStep() {
  thrust::device_vector<unsigned> keys(kCount);
  thrust::device_vector<unsigned> sorted(kCount);
  std::size_t bytes = 0;
  cub::DeviceRadixSort::SortKeys(nullptr, bytes, keys.data().get(), sorted.data().get(), kCount);
  thrust::device_vector<char> scratch(bytes);
  time([&](int step) {
    scramble<<<kCount / 256, 256>>>(keys.data().get(), step);
    if (fixed) {
      cub::DeviceRadixSort::SortKeys(scratch.data().get(), bytes, keys.data().get(), sorted.data().get(),
                                     kCount);
    } else {
      thrust::sort(keys.begin(), keys.end());  // mistake
    }
  });
}

void planEachStep() {
  thrust::device_vector<cufftComplex> storage(kCount);
  cufftComplex* field = storage.data().get();
  cufftHandle plan = 0;
  time([&](int step) {
    if (!fixed || step == 0) cufftPlan2d(&plan, 1024, 1024, CUFFT_C2C);  // mistake
    for (int i = 0; i < 10; ++i) {
      cufftExecC2C(plan, field, field, CUFFT_FORWARD);
      damp<<<kCount / 256, 256>>>(field);
      cufftExecC2C(plan, field, field, CUFFT_INVERSE);
    }
    if (!fixed) cufftDestroy(plan);  // mistake
  });
}

}  // namespace

int main(int count, char** words) {
  if (count < 2) return 2;
  fixed = count > 2;
  std::cout << "READY" << std::endl;
  std::cin.get();
  std::string(words[1]) == "sort-each-step" ? sortEachStep() : planEachStep();
}
