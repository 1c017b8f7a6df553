#pragma once

// All that the tracer exports. CUDA and NVTX fix the first two names.
extern "C" {

/// Called by the driver when CUDA_INJECTION64_PATH names this library. Returns 1 on success.
[[gnu::visibility("default")]] int InitializeInjection();

/// Called by NVTX when NVTX_INJECTION64_PATH does, which can be before or after.
[[gnu::visibility("default")]] int InitializeInjectionNvtx2(void* exportTable);

/// Saves the records of all work that has ended.
[[gnu::visibility("default")]] void overlapseFlush();

/// Saves every record, finished or not, and ends tracing, as happens anyway when the process exits.
[[gnu::visibility("default")]] void overlapseFinish();

/// The CUDA release of the CUPTI that was loaded, coded like CUDART_VERSION. It starts no tracing.
[[gnu::visibility("default")]] int overlapseCuptiRelease();
}
