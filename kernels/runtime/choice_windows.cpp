#include "core/base/win32.h"
#include "kernels/toolkit/libraries.h"

// It needs windows.h before it.
#include <delayimp.h>

// MinGW cannot link NVIDIA's static runtime, so its calls are bound to a DLL when the first is made.
namespace {

void* runtime() {
  using overlapse::SharedLibrary;
  const int driver = overlapse::driverRelease();
  for (const auto& path : overlapse::toolkitDlls("cudart64_")) {
    const SharedLibrary library(path);
    int release = 0;
    if (auto* const ask = library.find<int(int*)>("cudaRuntimeGetVersion")) ask(&release);
    // A runtime needs a driver of its own major release. The newest call that the runner makes is from
    // CUDA 12.8.
    if (release != 0 && release / 1000 <= driver / 1000 &&
        library.find<void()>("cudaLibraryLoadData") != nullptr) {
      return library.handle();
    }
  }
  return SharedLibrary(overlapse::thisModule().parent_path().parent_path() /
                       "lib/overlapse/overlapse-runtime.dll")
      .handle();
}

FARPROC WINAPI onDelayedLoad(unsigned stage, PDelayLoadInfo /*load*/) {
  return stage == dliNotePreLoadLibrary ? reinterpret_cast<FARPROC>(runtime()) : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's helper looks for
// this name.
PfnDliHook __pfnDliNotifyHook2 = onDelayedLoad;
