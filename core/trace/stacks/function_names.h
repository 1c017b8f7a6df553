#pragma once

#include <optional>
#include <string>
#include <string_view>

// What Overlapse reads from the name of a native function.
namespace overlapse {

/// Demangled, and without its return type, template arguments and parameters: "thrust::cuda_cub::sort".
std::string functionNameOf(std::string_view symbol);

/// The PyTorch operator that such a function is the entry of: "aten::mm", or "MmBackward0".
std::optional<std::string> operatorOf(std::string_view function);

/// Stands in a stack for a function that ended with a jump, where it is not known which.
inline constexpr std::string_view kLostCaller = "(a function that left no frame)";

/// Whether it is one that nvcc generates to launch a kernel. The name may be mangled.
bool isLaunchStub(std::string_view function);

/// Whether the first is the stub that nvcc generates for a kernel called as the second.
bool isLaunchStubOf(std::string_view stub, std::string_view kernel);

}  // namespace overlapse
