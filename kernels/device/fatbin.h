#pragma once

namespace overlapse {

/// kernels.cu, compiled, for cudaLibraryLoadData.
const void* kernelFatbin();

}  // namespace overlapse
