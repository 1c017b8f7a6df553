#pragma once

#include <string>
#include <string_view>

namespace overlapse {

/// A name that is not mangled comes back as it is.
std::string demangled(std::string_view name);

/// Without its return type, namespaces and parameters, and with as many levels of template arguments as are
/// short enough to read: "vectorized_elementwise_kernel<4, CUDAFunctor_add<float>, array<char*, 3>>".
std::string shortKernelName(std::string_view name);

/// The same for a kernel, however a tool spelt its name.
std::string kernelIdentity(std::string_view name);

/// Whether it is one of NCCL's, which communicate and do not compute.
bool isNcclKernel(std::string_view shortName);

/// "cudaLaunchKernel_v7000" is cudaLaunchKernel to everyone who calls it.
std::string_view callNameWithoutVersion(std::string_view name);

}  // namespace overlapse
