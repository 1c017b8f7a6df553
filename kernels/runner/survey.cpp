#include "kernels/runner/survey.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "kernels/runner/kernel_library.h"
#include "kernels/runner/nvml.h"
#include "kernels/tracer/entry_points.h"

namespace overlapse::runner {
namespace {

int countDevices(int driverVersion) {
  if (driverVersion == 0) {
    throw NoGpuError(
        "No NVIDIA driver was found. Running a scenario needs an NVIDIA GPU and its driver; in a container, "
        "pass the GPU in.");
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw NoGpuError(
        fmt::format("The NVIDIA driver supports CUDA {}, but this Overlapse was built with {}. Update the "
                    "driver, or run ./dev build on this machine.",
                    cudaReleaseName(driverVersion), cudaReleaseName(CUDART_VERSION)));
  }
  if (status != cudaSuccess || count == 0) {
    throw NoGpuError(
        fmt::format("The NVIDIA driver offers no usable GPU: {}. Check nvidia-smi and CUDA_VISIBLE_DEVICES.",
                    cudaGetErrorString(status)));
  }
  return count;
}

Gpu queryGpu(int device) {
  cudaDeviceProp p{};
  check(cudaGetDeviceProperties(&p, device), "cudaGetDeviceProperties");
  return {.id = static_cast<std::uint32_t>(device),
          .name = std::data(p.name),
          .computeCapability = fmt::format("{}.{}", p.major, p.minor),
          .smCount = p.multiProcessorCount,
          .memoryBytes = p.totalGlobalMem,
          .copyEngines = p.asyncEngineCount,
          .threadsPerSm = p.maxThreadsPerMultiProcessor,
          .blocksPerSm = p.maxBlocksPerMultiProcessor,
          .registersPerSm = p.regsPerMultiprocessor,
          .sharedPerSm = p.sharedMemPerMultiprocessor,
          .sharedPerBlock = p.sharedMemPerBlockOptin,
          .reservedSharedPerBlock = p.reservedSharedMemPerBlock};
}

Capacity measureCapacity(const Gpu& gpu) {
  check(cudaSetDevice(static_cast<int>(gpu.id)), "cudaSetDevice");
  Capacity capacity{.device = gpu.id, .sharedPerBlock = gpu.sharedPerBlock.value_or(0)};
  KernelLibrary kernels;
  for (std::size_t i = 0; i < kKernelCount; ++i) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernels.function(static_cast<Kernel>(i))),
          "Loading the kernels");
    capacity.threadsPerBlock.at(i) = static_cast<std::uint32_t>(attributes.maxThreadsPerBlock);
  }
  int lowest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &capacity.highestPriority),
        "cudaDeviceGetStreamPriorityRange");
  const auto [free, total] = deviceMemoryNow();
  capacity.freeDeviceBytes = free;
  capacity.totalDeviceBytes = total;
  capacity.smCount = static_cast<std::uint32_t>(gpu.smCount.value_or(1));
  int pools = 0;
  check(cudaDeviceGetAttribute(&pools, cudaDevAttrMemoryPoolsSupported, static_cast<int>(gpu.id)),
        "cudaDeviceGetAttribute");
  capacity.hasMemoryPools = pools != 0;
  return capacity;
}

void lookClosely(int device, const Nvml& nvml, Machine& machine) {
  // Before we have a context of our own.
  machine.otherProcesses = nvml.computeProcesses(device);
  if (machine.otherProcesses == 0U && nvml.busyWithGraphics(device)) machine.otherProcesses = 1;
  machine.idleFreeBytes = nvml.freeBytes(device);
  machine.capacity = measureCapacity(machine.platform.gpus[static_cast<std::size_t>(device)]);
  machine.capacity.shared = machine.otherProcesses > 0U || nvml.graphicsProcesses(device) > 0U;
}

void tryTracer(const fs::path& tracer, Machine& machine) {
  if (!fs::exists(tracer)) {
    machine.cannotTrace =
        "This Overlapse was built without CUPTI. Install the CUDA toolkit's CUPTI package, and run ./dev "
        "build again.";
    return;
  }
  const SharedLibrary library(tracer.c_str());
  if (auto* release = library.find<decltype(overlapseCuptiRelease)>("overlapseCuptiRelease")) {
    machine.platform.cupti = cudaReleaseName(release());
  } else {
    machine.cannotTrace =
        fmt::format("The tracer cannot be loaded: {}. Add the folder of CUDA {}'s CUPTI to LD_LIBRARY_PATH.",
                    library.error(), cudaReleaseName(CUDART_VERSION));
  }
}

}  // namespace

Machine surveyMachine(std::optional<int> device, const fs::path& tracer) {
  int driverVersion = 0;
  static_cast<void>(cudaDriverGetVersion(&driverVersion));
  const int count = countDevices(driverVersion);
  if (device >= count) {
    throw InputError(
        fmt::format("device = {}, but this machine has {}, numbered from 0. `overlapse doctor` lists them.",
                    *device, formatCount(static_cast<std::uint64_t>(count), "GPU", "GPUs")));
  }

  Machine machine;
  const Nvml nvml;
  machine.platform.driver = nvml.driverVersion();
  machine.platform.driverCuda = cudaReleaseName(driverVersion);
  machine.platform.toolkit = cudaReleaseName(CUDART_VERSION);
  for (int i = 0; i < count; ++i) {
    machine.platform.gpus.emplace_back(queryGpu(i)).persistenceMode = nvml.persistenceMode(i);
  }
  if (device) lookClosely(*device, nvml, machine);
  tryTracer(tracer, machine);
  return machine;
}

}  // namespace overlapse::runner
