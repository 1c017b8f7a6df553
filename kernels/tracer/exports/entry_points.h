#pragma once

#ifdef _WIN32
#define OVERLAPSE_EXPORT __declspec(dllexport)
#else
#define OVERLAPSE_EXPORT [[gnu::visibility("default")]]
#endif

// All that the tracer exports. CUDA and NVTX fix the first three names.
extern "C" {

/// Called by the driver when CUDA_INJECTION64_PATH names this library. Returns 1 on success.
OVERLAPSE_EXPORT int InitializeInjection();

/// Called by NVTX when NVTX_INJECTION64_PATH does, which can be before or after.
OVERLAPSE_EXPORT int InitializeInjectionNvtx2(void* exportTable);

/// Likewise, for each extension of NVTX that a library uses.
OVERLAPSE_EXPORT int InitializeInjectionNvtxExtension(void* moduleInfo);

/// Saves the records of all work that has ended.
OVERLAPSE_EXPORT void overlapseFlush();

/// Saves every record, finished or not, and ends tracing, as happens anyway when the process exits.
OVERLAPSE_EXPORT void overlapseFinish();

/// For a program that loads the tracer itself: traces from now on, as its variables say by now, whether or
/// not CUDA has started. Returns 1 on success.
OVERLAPSE_EXPORT int overlapseBeginBlock();

/// Waits for the GPUs, saves every record and ends tracing, until the next block.
OVERLAPSE_EXPORT void overlapseEndBlock();

/// The CUDA release of the CUPTI that was loaded, coded like CUDART_VERSION, or 0 with the reason. It starts
/// no tracing.
OVERLAPSE_EXPORT int overlapseCuptiRelease(const char** obstacle);
}
